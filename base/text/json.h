// Wrappers around nlohmann/json that return absl::Status instead of throwing.

#ifndef ESMARK_BASE_TEXT_JSON_H_
#define ESMARK_BASE_TEXT_JSON_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"

namespace esmark::internal {

using Json = nlohmann::json;

// Parses `text`. Returns InvalidArgument if it is not strict JSON, or is nested
// too deeply.
absl::StatusOr<Json> ParseJson(std::string_view text);

// The keys and values of a flat JSON object, in their original order and
// including duplicate keys. A value that is not a string is given as its JSON
// text.
using JsonMembers = std::vector<std::pair<std::string, std::string>>;
absl::StatusOr<JsonMembers> ParseJsonMembers(std::string_view text);

// Serializes `json`, on one line by default. Bytes that are not UTF-8 become
// U+FFFD, and numbers that are not finite become null.
std::string DumpJson(const Json& json, int indent = -1);

// Returns a JSON string without its quotes, or DumpJson() of any other value.
std::string TextOf(const Json& json);

// Converts an exception of the JSON library to InvalidArgument.
absl::Status JsonError(const Json::exception& exception);

// Returns `read(json)`, or InvalidArgument if `read` throws because a field is
// missing or has the wrong type.
template <typename T, typename Read>
absl::StatusOr<T> ReadJson(const Json& json, Read read) {
  try {
    return read(json);
  } catch (const Json::exception& exception) {
    return JsonError(exception);
  }
}

// Converts `json` through T's from_json().
template <typename T>
absl::StatusOr<T> FromJson(const Json& json) {
  return ReadJson<T>(json, [](const Json& value) { return value.get<T>(); });
}

// Parses `text` and converts it with FromJson().
template <typename T>
absl::StatusOr<T> DecodeJson(std::string_view text) {
  ABSL_ASSIGN_OR_RETURN(const Json json, ParseJson(text));
  return FromJson<T>(json);
}

}  // namespace esmark::internal

#endif  // ESMARK_BASE_TEXT_JSON_H_
