#ifndef ESMARK_BASE_PROCESS_COMMAND_LINE_H_
#define ESMARK_BASE_PROCESS_COMMAND_LINE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark::internal {

// Splits a command line into words by the shell's quoting rules, and expands
// nothing. Returns InvalidArgument if a quote is not closed.
absl::StatusOr<std::vector<std::string>> SplitCommandLine(
    std::string_view line);

}  // namespace esmark::internal

#endif  // ESMARK_BASE_PROCESS_COMMAND_LINE_H_
