// Helpers that build error messages for absl::Status.

#ifndef ESMARK_BASE_STATUS_H_
#define ESMARK_BASE_STATUS_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace esmark::internal {

// Returns `status` with "`context`: " prefixed to its message. The context is
// typically a file name. An OK status is returned unchanged.
inline absl::Status WithContext(std::string_view context,
                                const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

template <typename T>
absl::StatusOr<T> WithContext(std::string_view context,
                              absl::StatusOr<T> value) {
  if (value.ok()) return value;
  return WithContext(context, value.status());
}

inline absl::Status CannotWrite(std::string_view path, std::string_view cause) {
  return absl::InternalError(absl::StrCat("cannot write ", path, ": ", cause));
}

}  // namespace esmark::internal

#endif  // ESMARK_BASE_STATUS_H_
