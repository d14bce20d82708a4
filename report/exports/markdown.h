#ifndef ESMARK_REPORT_EXPORTS_MARKDOWN_H_
#define ESMARK_REPORT_EXPORTS_MARKDOWN_H_

#include <string>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::report {

// One result in full. Of several, oldest first: their change points above
// `threshold`, and the latest verdicts.
std::string RenderMarkdown(absl::Span<const Result> results, double threshold);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_EXPORTS_MARKDOWN_H_
