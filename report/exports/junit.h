#ifndef ESMARK_REPORT_EXPORTS_JUNIT_H_
#define ESMARK_REPORT_EXPORTS_JUNIT_H_

#include <string>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::report {

// For CI systems. A required case that did not run is an error there, since
// they would take a skip for a success.
std::string RenderJunit(absl::Span<const Result> results);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_EXPORTS_JUNIT_H_
