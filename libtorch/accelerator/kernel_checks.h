// The fastest kernels are private to LibTorch or new in it, and what they
// accept differs by release and by device. So each is tried on a small sample
// before a model relies on it, and compared with fp64 on the CPU.

#ifndef ESMARK_LIBTORCH_ACCELERATOR_KERNEL_CHECKS_H_
#define ESMARK_LIBTORCH_ACCELERATOR_KERNEL_CHECKS_H_

#include <cstdint>

#include "ATen/core/Tensor.h"
#include "libtorch/accelerator/packed_kernels.h"

namespace esmark::accelerator {

enum class KernelCheck {
  kPassed,
  kUnsupported,  // It threw, or left its work to the CPU.
  kWrong,
};

KernelCheck CheckAttention(const PackedKernel& kernel, int64_t head_size,
                           const at::TensorOptions& options);

// Checks AddMatmul(), with factors that have `options`.
KernelCheck CheckAddMatmul(const at::TensorOptions& options);

}  // namespace esmark::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_KERNEL_CHECKS_H_
