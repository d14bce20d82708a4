// Reads the fields of the protocol's JSON messages. Every function returns
// InvalidArgument for a field that is malformed, or is required and missing.

#ifndef ESMARK_SUBJECT_PROTOCOL_FIELDS_H_
#define ESMARK_SUBJECT_PROTOCOL_FIELDS_H_

#include <type_traits>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "base/text/json.h"
#include "base/text/json_integers.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal {

template <typename T>
absl::StatusOr<T> ReadIntegers(const Json& given, const char* name,
                               const char* expected) {
  absl::StatusOr<T> value = FromJsonOfIntegers<T>(given);
  // The JSON library would quietly turn 2^32 + 1 into 1.
  if (value.ok() && Json(*value) == given) return value;
  return absl::InvalidArgumentError(absl::StrCat(name, " must be ", expected));
}

template <typename T>
absl::StatusOr<T> Required(const Json& message, const char* name) {
  if (!message.contains(name)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the request has no \"", name, "\""));
  }
  if constexpr (std::is_integral_v<T>) {
    return ReadIntegers<T>(message[name], name, "a small whole number");
  } else {
    return WithContext(name, FromJson<T>(message[name]));
  }
}

template <typename T>
absl::StatusOr<T> Optional(const Json& message, const char* name,
                           const T& fallback) {
  return message.contains(name) ? Required<T>(message, name) : fallback;
}

inline absl::StatusOr<std::vector<TokenIds>> ReadSequences(const Json& message,
                                                           const char* name) {
  ABSL_ASSIGN_OR_RETURN(const Json given, Required<Json>(message, name));
  return ReadIntegers<std::vector<TokenIds>>(given, name,
                                             "lists of small whole numbers");
}

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_PROTOCOL_FIELDS_H_
