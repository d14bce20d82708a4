#ifndef ESMARK_BASE_ENVIRONMENT_H_
#define ESMARK_BASE_ENVIRONMENT_H_

#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>

namespace esmark {

// Returns the first of these environment variables that is set and not empty.
inline std::optional<std::string> GetEnv(
    std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return std::nullopt;
}

}  // namespace esmark

#endif  // ESMARK_BASE_ENVIRONMENT_H_
