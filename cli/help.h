// The text of --help, and the advice after a typing error.

#ifndef ESMARK_CLI_HELP_H_
#define ESMARK_CLI_HELP_H_

#include <memory>
#include <string>
#include <string_view>

#include "CLI/CLI.hpp"

namespace esmark::internal::cli {

// Returns a formatter for one command. It lists the flags without a group
// first, shows no C++ types, and ends with `exit_codes` and the app's footer.
std::shared_ptr<CLI::FormatterBase> NewHelpFormatter(
    std::string_view exit_codes);

// Returns what to print for `error`. If the cause is a command or flag that
// does not exist, it suggests one that does.
std::string DescribeUsageError(const CLI::App* app, const CLI::Error& error);

}  // namespace esmark::internal::cli

#endif  // ESMARK_CLI_HELP_H_
