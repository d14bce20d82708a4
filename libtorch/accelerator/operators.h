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

namespace esmark::accelerator {

// The options of the residual stream, given those of the matmuls. It is never
// below fp32, because every block's rounding error would stay in it.
at::TensorOptions StreamOptions(const at::TensorOptions& options);

// Adds `x` times the transpose of `weight` to `sums`, within one matmul. `sums`
// may be fp32 where the factors have 16 bits. Throws if the device cannot.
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

  // Whether AddMatmul() passes its check.
  bool CanAddInMatmul() const;

  // The kernels that have run in a check, and gave wrong values.
  std::set<std::string_view> WrongKernels() const;

  at::Tensor Gelu(const at::Tensor& x) const override;
  at::Tensor Rotate(const at::Tensor& x, const at::Tensor& inv_freq,
                    const Batch& batch) const override;
  at::Tensor Attend(const at::Tensor& query, const at::Tensor& key,
                    const at::Tensor& value, const Batch& batch) const override;

 private:
  // Notes the outcome of a check. `mutex_` must be held.
  bool Passed(std::string_view kernel, KernelCheck outcome) const;

  const absl::Span<const PackedKernel> kernels_;
  mutable std::mutex mutex_;  // Guards the three below.
  mutable std::map<int64_t, const PackedKernel*> kernel_by_head_size_;
  mutable std::optional<bool> can_add_in_matmul_;
  mutable std::set<std::string_view> wrong_kernels_;
};

}  // namespace esmark::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_OPERATORS_H_
