// Self-tests for optional kernels. The fastest kernels are private or new in
// LibTorch, and what they accept differs by release and by device. So before a
// model relies on one, it is run on a small sample and compared with fp64 on
// the CPU.

#ifndef ESMARK_LIBTORCH_ACCELERATOR_KERNEL_CHECKS_H_
#define ESMARK_LIBTORCH_ACCELERATOR_KERNEL_CHECKS_H_

#include <cstdint>

#include "ATen/core/Tensor.h"
#include "libtorch/accelerator/packed_kernels.h"

namespace esmark::internal::accelerator {

enum class KernelCheck {
  kPassed,
  kUnsupported,  // It threw, or fell back to the CPU.
  kWrong,
};

KernelCheck CheckAttention(const PackedKernel& kernel, int64_t head_size,
                           const at::TensorOptions& options);

// Checks AddMatmul() with operands of the device and dtype in `options`.
KernelCheck CheckAddMatmul(const at::TensorOptions& options);

}  // namespace esmark::internal::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_KERNEL_CHECKS_H_
