#include "libtorch/accelerator/operators.h"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <set>
#include <string_view>

#include "ATen/ops/addmm.h"
#include "ATen/ops/gelu.h"
#include "libtorch/accelerator/device_batch.h"
#include "libtorch/accelerator/rotary_table.h"

namespace esmark::internal::accelerator {

at::TensorOptions StreamOptions(const at::TensorOptions& options) {
  return options.dtype() == at::kDouble ? options : options.dtype(at::kFloat);
}

void AddMatmul(const at::Tensor& x, const at::Tensor& weight,
               at::Tensor& sums) {
  if (x.dtype() == sums.dtype()) {
    sums.addmm_(x, weight.t());
  } else {
    at::addmm_out(sums, sums, x, weight.t(), sums.scalar_type());
  }
}

const PackedKernel* DeviceOperators::KernelFor(int64_t head_size) const {
  const std::lock_guard lock(mutex_);
  if (!kernel_by_head_size_.contains(head_size)) {
    const auto* found =
        std::ranges::find_if(kernels_, [&](const PackedKernel& kernel) {
          return Passed(kernel.name,
                        CheckAttention(kernel, head_size, options()));
        });
    kernel_by_head_size_[head_size] = found != kernels_.end() ? found : nullptr;
  }
  return kernel_by_head_size_[head_size];
}

bool DeviceOperators::CanAddInMatmul() const {
  const std::lock_guard lock(mutex_);
  if (!can_add_in_matmul_)
    can_add_in_matmul_ = Passed("addmm", CheckAddMatmul(options()));
  return *can_add_in_matmul_;
}

std::set<std::string_view> DeviceOperators::WrongKernels() const {
  const std::lock_guard lock(mutex_);
  return wrong_kernels_;
}

bool DeviceOperators::Passed(std::string_view kernel,
                             KernelCheck outcome) const {
  if (outcome == KernelCheck::kWrong) wrong_kernels_.insert(kernel);
  return outcome == KernelCheck::kPassed;
}

at::Tensor DeviceOperators::Gelu(const at::Tensor& x) const {
  return at::gelu(x);
}

at::Tensor DeviceOperators::Rotate(const at::Tensor& x,
                                   const at::Tensor& inv_freq,
                                   const Batch& batch) const {
  at::Tensor rotated = x.clone();
  RotaryTable(inv_freq, options())
      .For(DeviceBatch(batch, options()))
      .Rotate(rotated);
  return rotated;
}

at::Tensor DeviceOperators::Attend(const at::Tensor& query,
                                   const at::Tensor& key,
                                   const at::Tensor& value,
                                   const Batch& batch) const {
  return DeviceBatch(batch, options())
      .Attend({query, key, value}, KernelFor(query.size(-1)));
}

}  // namespace esmark::internal::accelerator
