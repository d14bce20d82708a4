// Helpers for tests.

#ifndef ESMARK_BASE_TESTING_H_
#define ESMARK_BASE_TESTING_H_

#include <source_location>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {

// Returns the value, or logs the error and aborts the test program.
template <typename T>
T Must(absl::StatusOr<T> value,
       std::source_location caller = std::source_location::current()) {
  if (!value.ok()) {
    GTEST_LOG_(FATAL) << caller.file_name() << ":" << caller.line() << ": "
                      << value.status();
  }
  return *std::move(value);
}

// Matches a Status or StatusOr that has `code` and whose message contains
// `text`. abseil's own StatusIs() is unusable here, because the packaged abseil
// omits the library that implements it.
MATCHER_P2(FailsWith, code, text, "") {
  const absl::Status status = [](const auto& result) {
    if constexpr (requires { result.status(); }) {
      return result.status();
    } else {
      return result;
    }
  }(arg);
  *result_listener << status;
  return status.code() == code && absl::StrContains(status.message(), text);
}

inline auto IsBadInput(const std::string& text) {
  return FailsWith(absl::StatusCode::kInvalidArgument, text);
}

}  // namespace esmark::internal

#endif  // ESMARK_BASE_TESTING_H_
