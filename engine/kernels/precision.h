#ifndef ESMARK_ENGINE_KERNELS_PRECISION_H_
#define ESMARK_ENGINE_KERNELS_PRECISION_H_

#include <algorithm>
#include <array>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace esmark {

// A precision names an error budget, not a storage type: a backend may compute
// more exactly than it was asked to.
enum class Precision { kFp64, kFp32, kFp16, kBf16, kInt8 };

inline constexpr std::array<std::string_view, 5> kPrecisionNames = {
    "fp64", "fp32", "fp16", "bf16", "int8"};

inline std::string_view Name(Precision precision) {
  return kPrecisionNames[static_cast<int>(precision)];
}

inline absl::StatusOr<Precision> ParsePrecision(std::string_view name) {
  const auto* found = std::ranges::find(kPrecisionNames, name);
  if (found == kPrecisionNames.end()) {
    return absl::InvalidArgumentError(absl::StrCat("unknown precision ", name));
  }
  return static_cast<Precision>(found - kPrecisionNames.begin());
}

}  // namespace esmark

#endif  // ESMARK_ENGINE_KERNELS_PRECISION_H_
