#include "libtorch/reference/operators.h"

#include <cstdint>
#include <numbers>
#include <vector>

#include "ATen/ops/arange.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/gelu.h"
#include "ATen/ops/layer_norm.h"
#include "ATen/ops/linear.h"
#include "ATen/ops/promote_types.h"
#include "ATen/ops/tensor.h"
#include "libtorch/reference/biased_attention.h"

namespace esmark::internal {

at::Tensor ReferenceOperators::Import(const at::Tensor& tensor) const {
  // A device may have no fp64, not even to convert from.
  if (tensor.scalar_type() == at::kDouble && options_.dtype() != at::kDouble)
    return tensor.to(options_.dtype()).to(options_);
  // Force a copy of borrowed memory, such as a mapped file. It is the only kind
  // of storage that is not resizable.
  return tensor.to(options_, /*non_blocking=*/false,
                   /*copy=*/!tensor.storage().resizable());
}

at::Tensor ReferenceOperators::Linear(const at::Tensor& x,
                                      const DeviceLinear& linear) const {
  return at::linear(x, linear.weight, linear.bias);
}

at::Tensor ReferenceOperators::Normalize(const at::Tensor& x,
                                         const DeviceNorm& norm) const {
  if (norm.kind == NormKind::kLayerNorm)
    return at::layer_norm(x, x.size(-1), norm.weight, norm.bias, norm.epsilon);
  const at::Tensor wide = x.to(at::promote_types(x.scalar_type(), at::kFloat));
  const at::Tensor squares = wide.square().mean(-1, /*keepdim=*/true);
  const at::Tensor scaled = wide.mul(squares.add(norm.epsilon).rsqrt())
                                .to(x.scalar_type())
                                .mul_(norm.weight);
  return norm.bias ? scaled.add(*norm.bias) : scaled;
}

at::Tensor ReferenceOperators::Gelu(const at::Tensor& x) const {
  if (!x.is_cpu() || x.scalar_type() != at::kFloat) return at::gelu(x);
  // For fp32 on the CPU, at::gelu() is biased by -1.5e-7 where |x| is between 3
  // and 4. Many inputs of 650M's first layer are in that range, so the errors
  // add up to 20 times that layer's rounding error. That is too much for a
  // reference.
  return x.mul(-1 / std::numbers::sqrt2).erfc_().mul_(x).mul_(0.5);
}

at::Tensor ReferenceOperators::Rotate(const at::Tensor& x,
                                      const at::Tensor& inv_freq,
                                      const Batch& batch) const {
  // Angles are fp64 whatever the dtype, since bf16 cannot represent every
  // position above 256.
  const at::Tensor angles = Positions(batch).view({-1, 1, 1}).mul(inv_freq);
  const at::Tensor cos = Import(angles.cos());
  const at::Tensor sin = Import(angles.sin());
  const std::vector<at::Tensor> halves = x.chunk(2, -1);
  return at::cat({halves[0].mul(cos).sub(halves[1].mul(sin)),
                  halves[1].mul(cos).add(halves[0].mul(sin))},
                 -1);
}

at::Tensor ReferenceOperators::Attend(const at::Tensor& query,
                                      const at::Tensor& key,
                                      const at::Tensor& value,
                                      const Batch& batch) const {
  return AttendWithBias({}, {query, batch}, {key, batch}, {value, batch});
}

at::Tensor ReferenceOperators::Embed(const DeviceEmbed& embed,
                                     const Batch& batch) const {
  const at::Tensor ids = at::tensor(batch.ids).to(options_.device());
  at::Tensor x = embed.table.index_select(0, ids);
  if (embed.scale != 1) x.mul_(embed.scale);
  if (embed.dropout) {
    const auto [mask_id, kept_in_training] = *embed.dropout;
    x.masked_fill_(ids.eq(mask_id).unsqueeze(1), 0);
    for (int i = 0; i < batch.sequences(); ++i) {
      x.narrow(0, batch.offsets[i], batch.length(i))
          .mul_(kept_in_training / (1 - batch.FractionOf(i, mask_id)));
    }
  }
  if (!embed.positions) return x;
  std::vector<int32_t> rows;
  batch.PositionRows(embed.position_rule, rows);
  return x.add_(
      embed.positions->index_select(0, at::tensor(rows).to(options_.device())));
}

at::Tensor ReferenceOperators::Positions(const Batch& batch) const {
  std::vector<at::Tensor> positions;
  positions.reserve(batch.sequences());
  for (int i = 0; i < batch.sequences(); ++i) {
    positions.push_back(at::arange(batch.length(i), at::kDouble));
  }
  return at::cat(positions);
}

}  // namespace esmark::internal
