// Variable-length attention kernels. They process sequences that are packed end
// to end, in one launch and without padding.

#ifndef ESMARK_LIBTORCH_ACCELERATOR_PACKED_KERNELS_H_
#define ESMARK_LIBTORCH_ACCELERATOR_PACKED_KERNELS_H_

#include <string_view>

#include "ATen/core/Tensor.h"
#include "absl/types/span.h"

namespace esmark::internal::accelerator {

// The inputs of attention. Each tensor is [tokens, heads, head size].
struct Qkv {
  at::Tensor query;
  at::Tensor key;
  at::Tensor value;
  double scale = 1;  // Multiplies the attention scores.
};

struct PackedKernel {
  std::string_view name;
  // `offsets` is Batch::offsets as an int32 tensor. Throws if the kernel does
  // not support the device, dtype or head size.
  at::Tensor (*attend)(const Qkv& qkv, const at::Tensor& offsets, int longest);
};

// Returns LibTorch's own CUDA kernels, best first. They have never been run on
// a GPU.
absl::Span<const PackedKernel> CudaKernels();

}  // namespace esmark::internal::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_PACKED_KERNELS_H_
