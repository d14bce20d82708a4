#ifndef ESMARK_LIBTORCH_ACCELERATOR_ROTARY_TABLE_H_
#define ESMARK_LIBTORCH_ACCELERATOR_ROTARY_TABLE_H_

#include "ATen/core/Tensor.h"
#include "libtorch/accelerator/device_batch.h"

namespace esmark::internal::accelerator {

// RoPE's cosines and sines, with a row for each token of a batch.
struct RotaryFactors {
  // Rotates `x` in place. It is [tokens, heads, head size], and may be a view.
  void Rotate(const at::Tensor& x) const;

  at::Tensor cos;  // [tokens, 1, head size / 2]
  at::Tensor sin;  // [tokens, 1, 2, head size / 2], negated in the second half.
};

// Caches RoPE's cosines and sines on the device. The table grows to cover the
// longest sequence seen so far.
class RotaryTable {
 public:
  RotaryTable(const at::Tensor& inv_freq, const at::TensorOptions& options)
      : inv_freq_(inv_freq.clone()), options_(options) {}

  RotaryFactors For(const DeviceBatch& batch);

 private:
  const at::Tensor inv_freq_;
  const at::TensorOptions options_;
  RotaryFactors by_position_;
};

}  // namespace esmark::internal::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_ROTARY_TABLE_H_
