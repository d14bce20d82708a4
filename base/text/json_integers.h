// The JSON library casts any number to the integer that is asked for. That cuts
// 5.7 to 5, and is undefined for 3e92.

#ifndef ESMARK_BASE_TEXT_JSON_INTEGERS_H_
#define ESMARK_BASE_TEXT_JSON_INTEGERS_H_

#include <cmath>
#include <cstdint>

#include "absl/status/statusor.h"
#include "base/text/json.h"

namespace esmark {

// Turns each number in `json` that is no integer into text, so that it is an
// error to read it as one. 5.0 counts as an integer.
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

// FromJson, for a T whose numbers are all integers.
template <typename T>
absl::StatusOr<T> FromJsonOfIntegers(Json json) {
  KeepOnlyIntegers(json);
  return FromJson<T>(json);
}

}  // namespace esmark

#endif  // ESMARK_BASE_TEXT_JSON_INTEGERS_H_
