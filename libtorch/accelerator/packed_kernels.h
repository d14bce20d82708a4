// Attention over sequences that lie end to end, in one launch and without
// padding.

#ifndef ESMARK_LIBTORCH_ACCELERATOR_PACKED_KERNELS_H_
#define ESMARK_LIBTORCH_ACCELERATOR_PACKED_KERNELS_H_

#include <string_view>

#include "ATen/core/Tensor.h"
#include "absl/types/span.h"

namespace esmark::accelerator {

// On [tokens, heads, head size].
struct Qkv {
  at::Tensor query;
  at::Tensor key;
  at::Tensor value;
  double scale = 1;  // Of the scores.
};

struct PackedKernel {
  std::string_view name;
  // `offsets` are int32, as Batch has them. Throws if the device, dtype or head
  // size does not suit it.
  at::Tensor (*attend)(const Qkv& qkv, const at::Tensor& offsets, int longest);
};

// LibTorch's own, best first. They have never run.
absl::Span<const PackedKernel> CudaKernels();

}  // namespace esmark::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_PACKED_KERNELS_H_
