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
enum class Precision { kFp64, kFp32, kFp16, kBf16, kInt8, kTf32, kFp8 };

inline constexpr std::array<std::string_view, 7> kPrecisionNames = {
    "fp64", "fp32", "fp16", "bf16", "int8", "tf32", "fp8"};

// The precisions that have an error budget, from the tightest to the loosest. A
// result that meets one budget meets all later ones.
inline constexpr std::array kBudgetedPrecisions = {
    Precision::kFp32, Precision::kFp16, Precision::kTf32,
    Precision::kBf16, Precision::kInt8, Precision::kFp8};

inline bool IsBelowFp32(Precision precision) {
  return precision != Precision::kFp64 && precision != Precision::kFp32;
}

// Returns the precision that the engine computes in when asked for `precision`.
// The engine has no tf32 or fp8 arithmetic, so it meets those budgets with a
// more exact precision.
inline Precision EnginePrecision(Precision precision) {
  if (precision == Precision::kTf32) return Precision::kFp32;
  return precision == Precision::kFp8 ? Precision::kInt8 : precision;
}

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
