#ifndef ESMARK_LIBTORCH_ACCELERATOR_ROTARY_TABLE_H_
#define ESMARK_LIBTORCH_ACCELERATOR_ROTARY_TABLE_H_

#include "ATen/core/Tensor.h"
#include "libtorch/accelerator/device_batch.h"

namespace esmark::accelerator {

// The cosine and sine for each token of a batch.
struct Turns {
  // On [tokens, heads, head size].
  at::Tensor Rotate(const at::Tensor& x) const;

  at::Tensor cos;
  at::Tensor sin;  // Negated for the first half of a head.
};

// Rotary's cosines and sines for every position so far, kept on the device.
class RotaryTable {
 public:
  RotaryTable(const at::Tensor& inv_freq, const at::TensorOptions& options)
      : inv_freq_(inv_freq.clone()), options_(options) {}

  Turns For(const DeviceBatch& batch);

 private:
  const at::Tensor inv_freq_;
  const at::TensorOptions options_;
  Turns by_position_;
};

}  // namespace esmark::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_ROTARY_TABLE_H_
