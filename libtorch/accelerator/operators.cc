#include "libtorch/accelerator/operators.h"

#include <cstdint>
#include <mutex>
#include <vector>

#include "ATen/ops/arange.h"
#include "c10/util/Exception.h"
#include "libtorch/accelerator/device_batch.h"
#include "libtorch/accelerator/rotary_table.h"

namespace esmark::accelerator {

bool DeviceOperators::Works(const PackedKernel& kernel,
                            int64_t head_size) const {
  constexpr int kHeads = 2;
  constexpr double kScale = 0.5;
  Batch batch;
  for (const int length : {5, 70, 19}) batch.Add(std::vector<int32_t>(length));
  // Strided, as the blocks have them.
  const at::Tensor sample =
      Import(at::arange(batch.tokens() * 3 * kHeads * head_size, at::kDouble)
                 .square()
                 .sin())
          .view({-1, 3, kHeads, head_size});
  const Qkv qkv = {sample.select(1, 0).contiguous(), sample.select(1, 1),
                   sample.select(1, 2), kScale};
  const DeviceBatch layout(batch, options());
  try {
    const double tolerance = sample.element_size() < 4 ? 0.05 : 1e-4;
    return layout.Attend(qkv, &kernel)
        .cpu()
        .allclose(layout.Attend(qkv, nullptr).cpu(), /*rtol=*/0, tolerance);
  } catch (const c10::Error&) {
    return false;
  }
}

const PackedKernel* DeviceOperators::KernelFor(int64_t head_size) const {
  const std::lock_guard lock(mutex_);
  const auto [chosen, is_new] = chosen_.try_emplace(head_size, nullptr);
  for (const PackedKernel& kernel : kernels_) {
    if (is_new && chosen->second == nullptr && Works(kernel, head_size))
      chosen->second = &kernel;
  }
  return chosen->second;
}

at::Tensor DeviceOperators::Rotate(const at::Tensor& x,
                                   const at::Tensor& inv_freq,
                                   const Batch& batch) const {
  return RotaryTable(inv_freq, options())
      .For(DeviceBatch(batch, options()))
      .Rotate(x);
}

at::Tensor DeviceOperators::Attend(const at::Tensor& query,
                                   const at::Tensor& key,
                                   const at::Tensor& value,
                                   const Batch& batch) const {
  return DeviceBatch(batch, options())
      .Attend({query, key, value}, KernelFor(query.size(-1)));
}

}  // namespace esmark::accelerator
