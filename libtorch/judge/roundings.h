// Functions that round fp32 tensors as each number format would. The results
// are fp32 again.

#ifndef ESMARK_LIBTORCH_JUDGE_ROUNDINGS_H_
#define ESMARK_LIBTORCH_JUDGE_ROUNDINGS_H_

#include "ATen/core/Tensor.h"

namespace esmark::internal {

inline at::Tensor RoundTo(at::ScalarType dtype, const at::Tensor& x) {
  return x.to(dtype).to(at::kFloat);
}

// TF32 keeps 10 of fp32's 23 bits of mantissa.
inline at::Tensor RoundToTf32(const at::Tensor& x) {
  return x.contiguous().view(at::kInt).add(0x1000).bitwise_and(~0x1fff).view(
      at::kFloat);
}

// Quantizes to int8 and back, with one quantization scale for each row.
inline at::Tensor QuantizeRowsToInt8(const at::Tensor& x) {
  const at::Tensor scale =
      x.abs().amax(-1, /*keepdim=*/true).clamp_min(1e-30).div(127);
  return x.div(scale).round_().mul_(scale);
}

// Quantizes to fp8 (E4M3) and back, with one quantization scale for the whole
// tensor.
inline at::Tensor QuantizeToFp8(const at::Tensor& x) {
  constexpr double kLargestValue = 448;
  const at::Tensor scale = x.abs().max().clamp_min(1e-30).div(kLargestValue);
  return RoundTo(at::kFloat8_e4m3fn, x.div(scale)).mul_(scale);
}

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_JUDGE_ROUNDINGS_H_
