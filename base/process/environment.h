#ifndef ESMARK_BASE_PROCESS_ENVIRONMENT_H_
#define ESMARK_BASE_PROCESS_ENVIRONMENT_H_

#include <cstdlib>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <system_error>

namespace esmark::internal {

// Returns the value of the first of these environment variables that is set and
// not empty.
inline std::optional<std::string> GetEnv(
    std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return std::nullopt;
}

// `bazel run` starts a program in its runfiles folder. This changes back to the
// folder where the user typed the command, so that relative paths resolve as
// the user expects.
inline void EnterCallersFolder() {
  constexpr char kVariable[] = "BUILD_WORKING_DIRECTORY";
  std::error_code ignored;
  if (const auto folder = GetEnv({kVariable}))
    std::filesystem::current_path(*folder, ignored);
  unsetenv(kVariable);
}

}  // namespace esmark::internal

#endif  // ESMARK_BASE_PROCESS_ENVIRONMENT_H_
