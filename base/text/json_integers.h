// Strict reading of integers from JSON. The JSON library casts any number to
// the requested integer type, which truncates 5.7 to 5 and is undefined
// behaviour for 3e92.

#ifndef ESMARK_BASE_TEXT_JSON_INTEGERS_H_
#define ESMARK_BASE_TEXT_JSON_INTEGERS_H_

#include <cmath>
#include <cstdint>

#include "absl/status/statusor.h"
#include "base/text/json.h"

namespace esmark::internal {

// Turns each number in `json` that is not an integer into a string, so that
// reading it as an integer is an error. 5.0 counts as an integer.
inline void KeepOnlyIntegers(Json& json) {
  if (json.is_structured()) {
    for (Json& part : json) KeepOnlyIntegers(part);
  } else if (json.is_number_float()) {
    const double number = json;
    const bool whole =
        std::abs(number) < 0x1p63 && std::trunc(number) == number;
    json = whole ? Json(static_cast<int64_t>(number)) : Json(DumpJson(json));
  }
}

// Like FromJson(), for a T whose numeric fields are all integers. Returns
// InvalidArgument if one of them is given any other number.
template <typename T>
absl::StatusOr<T> FromJsonOfIntegers(Json json) {
  KeepOnlyIntegers(json);
  return FromJson<T>(json);
}

}  // namespace esmark::internal

#endif  // ESMARK_BASE_TEXT_JSON_INTEGERS_H_
