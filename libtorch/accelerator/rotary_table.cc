#include "libtorch/accelerator/rotary_table.h"

#include <bit>
#include <cstdint>

#include "ATen/ops/arange.h"
#include "ATen/ops/cat.h"

namespace esmark::accelerator {

at::Tensor Turns::Rotate(const at::Tensor& x) const {
  const at::Tensor halves = x.unflatten(-1, {2, -1});
  return halves.mul(cos).addcmul_(halves.flip(-2), sin).flatten(-2);
}

Turns RotaryTable::For(const DeviceBatch& batch) {
  if (!by_position_.cos.defined() ||
      by_position_.cos.size(0) < batch.longest()) {
    // In fp64, which only the host is sure to have.
    const at::Tensor angles =
        at::arange(std::bit_ceil<uint32_t>(batch.longest()), at::kDouble)
            .view({-1, 1, 1, 1})
            .mul(inv_freq_);
    const auto upload = [&](const at::Tensor& values) {
      return Upload(values.to(options_.dtype()), options_.device());
    };
    by_position_ = {upload(angles.cos()),
                    upload(at::cat({angles.sin().neg(), angles.sin()}, 2))};
  }
  return {by_position_.cos.index_select(0, batch.positions()),
          by_position_.sin.index_select(0, batch.positions())};
}

}  // namespace esmark::accelerator
