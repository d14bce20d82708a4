#include "libtorch/accelerator/rotary_table.h"

#include <bit>
#include <cstdint>

#include "ATen/ops/addcmul.h"
#include "ATen/ops/arange.h"
#include "ATen/ops/stack.h"

namespace esmark::internal::accelerator {

void RotaryFactors::Rotate(const at::Tensor& x) const {
  const at::Tensor halves = x.unflatten(-1, {2, -1});
  // Each half, times the sine, is added to the other half.
  const at::Tensor cross_terms = halves.mul(sin);
  for (const int index : {0, 1}) {
    at::Tensor half = halves.select(-2, index);
    at::addcmul_out(half, cross_terms.select(-2, 1 - index), half, cos);
  }
}

RotaryFactors RotaryTable::For(const DeviceBatch& batch) {
  if (!by_position_.cos.defined() ||
      by_position_.cos.size(0) < batch.longest()) {
    // Compute the angles in fp64 on the host, since a device may lack fp64.
    const at::Tensor angles =
        at::arange(std::bit_ceil<uint32_t>(batch.longest()), at::kDouble)
            .view({-1, 1, 1})
            .mul(inv_freq_);
    const auto upload = [&](const at::Tensor& values) {
      return Upload(values.to(options_.dtype()), options_.device());
    };
    by_position_ = {upload(angles.cos()),
                    upload(at::stack({angles.sin(), angles.sin().neg()}, 2))};
  }
  return {by_position_.cos.index_select(0, batch.positions()),
          by_position_.sin.index_select(0, batch.positions())};
}

}  // namespace esmark::internal::accelerator
