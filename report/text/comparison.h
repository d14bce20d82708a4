#ifndef ESMARK_REPORT_TEXT_COMPARISON_H_
#define ESMARK_REPORT_TEXT_COMPARISON_H_

#include <string>

#include "report/analysis/comparison.h"

namespace esmark::internal::report {

// Returns the output of `esmark compare`, as text for a terminal.
std::string RenderComparison(const Comparison& comparison);

// Returns the comparison in Markdown, for a comment on a pull request.
std::string RenderComparisonMarkdown(const Comparison& comparison);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_TEXT_COMPARISON_H_
