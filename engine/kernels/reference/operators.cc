#include "engine/kernels/reference/operators.h"

#include <vector>

#include "ATen/ops/arange.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/empty_like.h"
#include "ATen/ops/gelu.h"
#include "ATen/ops/layer_norm.h"
#include "ATen/ops/linear.h"
#include "ATen/ops/scaled_dot_product_attention.h"
#include "ATen/ops/tensor.h"

namespace esmark {

at::Tensor ReferenceOperators::Import(const at::Tensor& tensor) const {
  return tensor.to(options_, /*non_blocking=*/false, /*copy=*/true);
}

at::Tensor ReferenceOperators::Linear(const at::Tensor& x,
                                      const LinearSpec& linear) const {
  return at::linear(x, linear.weight, linear.bias);
}

at::Tensor ReferenceOperators::Normalize(const at::Tensor& x,
                                         const NormSpec& norm) const {
  return at::layer_norm(x, x.size(-1), norm.weight, norm.bias, norm.epsilon);
}

at::Tensor ReferenceOperators::Gelu(const at::Tensor& x) const {
  return at::gelu(x);
}

at::Tensor ReferenceOperators::Rotate(const at::Tensor& x,
                                      const at::Tensor& inv_freq,
                                      const Batch& batch) const {
  // Angles are fp64 whatever the dtype: bf16 cannot even count past 256.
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
  at::Tensor out = at::empty_like(value);
  for (int i = 0; i < batch.sequences(); ++i) {
    const auto by_head = [&](const at::Tensor& x) {
      return x.narrow(0, batch.offsets[i], batch.length(i))
          .transpose(0, 1)
          .unsqueeze(0);
    };
    by_head(out).copy_(at::scaled_dot_product_attention(
        by_head(query), by_head(key), by_head(value), /*attn_mask=*/{},
        /*dropout_p=*/0, /*is_causal=*/false, /*scale=*/1));
  }
  return out;
}

at::Tensor ReferenceOperators::Embed(const EmbedSpec& embed,
                                     const Batch& batch) const {
  const at::Tensor ids = at::tensor(batch.ids).to(options_.device());
  at::Tensor x = embed.table.index_select(0, ids);
  if (!embed.dropout) return x;
  const auto [mask_id, kept_in_training] = *embed.dropout;
  x.masked_fill_(ids.eq(mask_id).unsqueeze(1), 0);
  for (int i = 0; i < batch.sequences(); ++i) {
    x.narrow(0, batch.offsets[i], batch.length(i))
        .mul_(kept_in_training / (1 - batch.Share(i, mask_id)));
  }
  return x;
}

at::Tensor ReferenceOperators::Positions(const Batch& batch) const {
  std::vector<at::Tensor> positions;
  positions.reserve(batch.sequences());
  for (int i = 0; i < batch.sequences(); ++i) {
    positions.push_back(at::arange(batch.length(i), at::kDouble));
  }
  return at::cat(positions);
}

}  // namespace esmark
