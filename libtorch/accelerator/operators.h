#ifndef ESMARK_LIBTORCH_ACCELERATOR_OPERATORS_H_
#define ESMARK_LIBTORCH_ACCELERATOR_OPERATORS_H_

#include <cstdint>
#include <map>
#include <mutex>

#include "ATen/core/Tensor.h"
#include "absl/types/span.h"
#include "libtorch/accelerator/packed_kernels.h"
#include "libtorch/reference/operators.h"

namespace esmark::accelerator {

// The reference operators, but for the rotary and the attention that the
// accelerator backend really uses.
class DeviceOperators final : public ReferenceOperators {
 public:
  // `kernels` must outlive this.
  DeviceOperators(const at::TensorOptions& options,
                  absl::Span<const PackedKernel> kernels)
      : ReferenceOperators(options), kernels_(kernels) {}

  // The first kernel that runs heads of this size, and agrees with plain
  // attention on a sample. Null if none does. They are private to LibTorch, and
  // what they accept differs by release and by GPU.
  const PackedKernel* KernelFor(int64_t head_size) const;

  at::Tensor Rotate(const at::Tensor& x, const at::Tensor& inv_freq,
                    const Batch& batch) const override;
  at::Tensor Attend(const at::Tensor& query, const at::Tensor& key,
                    const at::Tensor& value, const Batch& batch) const override;

 private:
  bool Works(const PackedKernel& kernel, int64_t head_size) const;

  const absl::Span<const PackedKernel> kernels_;
  mutable std::mutex mutex_;  // Guards `chosen_`.
  mutable std::map<int64_t, const PackedKernel*> chosen_;
};

}  // namespace esmark::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_OPERATORS_H_
