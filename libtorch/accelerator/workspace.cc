#include "libtorch/accelerator/workspace.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "ATen/ops/add.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/gelu.h"
#include "ATen/ops/silu.h"
#include "ATen/ops/tensor.h"
#include "libtorch/accelerator/operators.h"

namespace esmark::internal::accelerator {

void AcceleratorWorkspace::Begin(const Batch& batch) {
  TensorWorkspace::Begin(batch);
  layout_ = std::make_unique<DeviceBatch>(batch, ops().options());
  rotary_factors_.reset();
}

std::optional<Array> AcceleratorWorkspace::ReadMeans() {
  return ToArray(layout_->Means(stream()));
}

void AcceleratorWorkspace::Run(const DeviceEmbed& embed) {
  const auto upload = [&](const auto& values) {
    return Upload(at::tensor(values), ops().options().device());
  };
  at::Tensor& x = stream() = embed.table.index_select(0, upload(batch().ids));
  if (embed.dropout) {
    std::vector<float> scales;
    embed.dropout->Scales(batch(), scales);
    x.mul_(upload(scales).unsqueeze(1));
  }
  if (embed.positions) {
    std::vector<int32_t> rows;
    batch().PositionRows(embed.position_rule, rows);
    x.add_(embed.positions->index_select(0, upload(rows)));
  }
}

void AcceleratorWorkspace::Run(const FusedAttention& attention) {
  const int64_t heads = attention.heads;
  const at::Tensor projected =
      ops().Linear(Normalized(attention.norm), attention.qkv);
  if (attention.qk_norm) {
    const std::vector<at::Tensor> parts = projected.chunk(3, 1);
    parts[0].copy_(ops().Normalize(parts[0], attention.qk_norm->query));
    parts[1].copy_(ops().Normalize(parts[1], attention.qk_norm->key));
  }
  const at::Tensor qkv = projected.unflatten(1, {3 * heads, -1});
  if (attention.inv_freq)
    RotaryFactorsFor(*attention.inv_freq).Rotate(qkv.narrow(1, 0, 2 * heads));
  const at::Tensor query = qkv.narrow(1, 0, heads);
  const at::Tensor key = qkv.narrow(1, heads, heads);
  const at::Tensor value = qkv.narrow(1, 2 * heads, heads);
  if (WantsContacts()) AddContacts(query.mul(attention.scale), key);
  const at::Tensor context =
      layout_->Attend({query, key, value, attention.scale}, attention.kernel);
  AddToStream(context.flatten(1), attention.output);
}

// The matmul and GELU are not fused, because LibTorch's fused kernel uses the
// tanh approximation on CUDA.
void AcceleratorWorkspace::Run(const FusedFeedForward& feed_forward) {
  at::Tensor inner =
      ops().Linear(Normalized(feed_forward.norm), feed_forward.up);
  if (feed_forward.is_swiglu) {
    const std::vector<at::Tensor> halves = inner.chunk(2, 1);
    AddToStream(at::silu(halves[0]).mul_(halves[1]), feed_forward.down);
  } else {
    AddToStream(at::gelu_(inner), feed_forward.down);
  }
}

at::Tensor AcceleratorWorkspace::ImportForStream(const at::Tensor& part) const {
  return ReferenceOperators(StreamOptions(ops().options())).Import(part);
}

// ATen's norm returns the dtype of its input. Casting down before the norm
// moves less memory than casting after it, and the rounding error of that cast
// never enters the residual stream.
at::Tensor AcceleratorWorkspace::Normalized(const DeviceNorm& norm) {
  const auto& [x, pending_bias] = stream_in_parts();
  if (!pending_bias.defined())
    return ops().Normalize(x.to(ops().options()), norm);
  at::Tensor rounded = at::empty(x.sizes(), ops().options());
  return ops().Normalize(at::add_out(rounded, x, pending_bias), norm);
}

void AcceleratorWorkspace::AddToStream(const at::Tensor& x,
                                       const ResidualLinear& linear) {
  auto& [sums, pending_bias] = stream_in_parts();
  if (!linear.adds_in_matmul) {
    sums.add_(ops().Linear(x, {linear.weight, linear.bias}));
    return;
  }
  AddMatmul(x, linear.weight, sums);
  if (!linear.bias) return;
  pending_bias =
      pending_bias.defined() ? pending_bias.add(*linear.bias) : *linear.bias;
}

// Every layer has its own inv_freq, but they are equal in any real model.
const RotaryFactors& AcceleratorWorkspace::RotaryFactorsFor(
    const HostTensor& inv_freq) {
  if (table_ == nullptr || table_inv_freq_.values() != inv_freq.values()) {
    table_ = std::make_unique<RotaryTable>(ViewOf(inv_freq), ops().options());
    table_inv_freq_ = inv_freq;
    rotary_factors_.reset();
  }
  if (!rotary_factors_) rotary_factors_ = table_->For(*layout_);
  return *rotary_factors_;
}

}  // namespace esmark::internal::accelerator
