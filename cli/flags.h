// Helpers that add the kinds of flag that several commands share.

#ifndef ESMARK_CLI_FLAGS_H_
#define ESMARK_CLI_FLAGS_H_

#include <string>
#include <vector>

#include "CLI/CLI.hpp"

namespace esmark::internal::cli {

// Adds a flag that may be repeated, and takes one value each time.
CLI::Option* AddRepeatable(CLI::App& app, const std::string& name,
                           std::vector<std::string>& values,
                           const std::string& description);

// Adds a flag that takes seconds, or a duration such as 90s, 10m or 1h30m.
CLI::Option* AddDuration(CLI::App& app, const std::string& name,
                         double& seconds, const std::string& description);

// Adds --threshold, which takes a percentage such as 5 or 5%, and stores it as
// a fraction.
CLI::Option* AddThreshold(CLI::App& app, double& share);

CLI::Option* AddStrict(CLI::App& app, bool& strict);

}  // namespace esmark::internal::cli

#endif  // ESMARK_CLI_FLAGS_H_
