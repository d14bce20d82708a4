#ifndef ESMARK_REPORT_ANALYSIS_HOST_LIST_H_
#define ESMARK_REPORT_ANALYSIS_HOST_LIST_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark::internal::report {

// Parses a list of hosts, either one per line or all on one line with commas
// between. Blank lines, `#` comments and a header such as "hostname" are
// skipped. Anything else gives InvalidArgument with the line number.
absl::StatusOr<std::vector<std::string>> ParseHostList(std::string_view text);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_HOST_LIST_H_
