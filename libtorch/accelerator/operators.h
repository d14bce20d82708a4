#ifndef ESMARK_LIBTORCH_ACCELERATOR_OPERATORS_H_
#define ESMARK_LIBTORCH_ACCELERATOR_OPERATORS_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string_view>

#include "ATen/core/Tensor.h"
#include "absl/types/span.h"
#include "libtorch/accelerator/kernel_checks.h"
#include "libtorch/accelerator/packed_kernels.h"
#include "libtorch/reference/operators.h"

namespace esmark::internal::accelerator {

// Returns the tensor options of the residual stream, given those of the
// matmuls. The stream is never below fp32, because it would accumulate every
// block's rounding error.
at::TensorOptions StreamOptions(const at::TensorOptions& options);

// Adds `x` times the transpose of `weight` to the accumulator `sums`, in a
// single matmul. `sums` may be fp32 while the operands have 16 bits. Throws if
// the device does not support that.
void AddMatmul(const at::Tensor& x, const at::Tensor& weight, at::Tensor& sums);

// The reference operators, but with the GELU, RoPE and attention that the
// accelerator backend really uses. It also chooses that backend's kernels. All
// methods are thread-safe.
class DeviceOperators final : public ReferenceOperators {
 public:
  // `kernels` must outlive this.
  DeviceOperators(const at::TensorOptions& options,
                  absl::Span<const PackedKernel> kernels)
      : ReferenceOperators(options), kernels_(kernels) {}

  // Returns the first kernel that passes its check with heads of this size, or
  // null if none does.
  const PackedKernel* KernelFor(int64_t head_size) const;

  // Returns whether AddMatmul() passes its check.
  bool CanAddInMatmul() const;

  // Returns the names of the kernels that ran in a check but gave wrong values.
  std::set<std::string_view> WrongKernels() const;

  at::Tensor Gelu(const at::Tensor& x) const override;
  at::Tensor Rotate(const at::Tensor& x, const at::Tensor& inv_freq,
                    const Batch& batch) const override;
  at::Tensor Attend(const at::Tensor& query, const at::Tensor& key,
                    const at::Tensor& value, const Batch& batch) const override;

 private:
  // Returns whether `outcome` is a pass, and records `kernel` if it gave wrong
  // values. `mutex_` must be held.
  bool Passed(std::string_view kernel, KernelCheck outcome) const;

  const absl::Span<const PackedKernel> kernels_;
  mutable std::mutex mutex_;  // Guards the three below.
  mutable std::map<int64_t, const PackedKernel*> kernel_by_head_size_;
  mutable std::optional<bool> can_add_in_matmul_;
  mutable std::set<std::string_view> wrong_kernels_;
};

}  // namespace esmark::internal::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_OPERATORS_H_
