#include <cstdint>
#include <variant>
#include <vector>

#include "ATen/Parallel.h"
#include "ATen/ops/gelu.h"
#include "libtorch/judge/model_fault.h"
#include "libtorch/judge/roundings.h"

namespace esmark::internal {
namespace {

using Tensor = at::Tensor;
using Ops = ReferenceOperators;

Tensor TinyEpsilon(const Ops& ops, const Tensor& x, const DeviceNorm& norm) {
  return ops.Normalize(x, {norm.weight, norm.bias, 1e-12});
}

Tensor UnbiasedVariance(const Ops& /*ops*/, const Tensor& x,
                        const DeviceNorm& norm) {
  const Tensor deviation =
      x.var(-1, /*unbiased=*/true, /*keepdim=*/true).add(norm.epsilon).sqrt();
  return x.sub(x.mean(-1, /*keepdim=*/true))
      .div(deviation)
      .mul(norm.weight)
      .add(BiasOrZeros(norm));
}

Tensor Tf32Products(const Ops& ops, const Tensor& x,
                    const DeviceLinear& linear) {
  return ops.Linear(RoundToTf32(x), {RoundToTf32(linear.weight), linear.bias});
}

Tensor Bf16Weights(const Ops& ops, const Tensor& x,
                   const DeviceLinear& linear) {
  return ops.Linear(x, {RoundTo(at::kBFloat16, linear.weight), linear.bias});
}

Tensor LosingTheRemainder(const Ops& ops, const Tensor& x) {
  Tensor y = ops.Gelu(x);
  const int64_t shared_out =
      x.size(0) / at::get_num_threads() * at::get_num_threads();
  y.slice(0, shared_out).zero_();
  return y;
}

Tensor Bf16NormWeights(const Ops& ops, const Tensor& x,
                       const DeviceNorm& norm) {
  return ops.Normalize(
      x, {RoundTo(at::kBFloat16, norm.weight),
          RoundTo(at::kBFloat16, BiasOrZeros(norm)), norm.epsilon});
}

// Simulates operands that are truncated instead of rounded, which makes them
// always slightly too small.
Tensor ShrunkenProducts(const Ops& ops, const Tensor& x,
                        const DeviceLinear& linear) {
  return ops.Linear(x.mul(1 - 0x1p-10), linear);
}

void DropHeadBias(HeadSpec& head) { head.decoder.bias.reset(); }

}  // namespace

std::vector<ModelFault> ArithmeticFaults() {
  return {
      {.name = "tanh-gelu",
       .caught_by = "operator/{model}/gelu-tail",
       .cause = "GELU is the tanh approximation",
       .advice = "Use the erf form of GELU, in the feed-forward blocks and in "
                 "the head.",
       .gelu = [](const Ops& /*ops*/,
                  const Tensor& x) { return at::gelu(x, "tanh"); }},
      {.name = "sigmoid-gelu",
       .caught_by = "operator/{model}/gelu",
       .cause = "GELU is the sigmoid approximation",
       .advice = "Use the erf form of GELU, not x * sigmoid(1.702 x).",
       .gelu = [](const Ops& /*ops*/,
                  const Tensor& x) { return x.mul(x.mul(1.702).sigmoid()); }},
      {.name = "tiny-epsilon",
       .caught_by = "operator/{model}/layer-norm-epsilon",
       .cause = "layer norm's epsilon is too small",
       .advice = "Use config.json's layer_norm_eps, 1e-5, and not BERT's "
                 "default of 1e-12.",
       .normalize = TinyEpsilon},
      {.name = "unbiased-variance",
       .caught_by = "operator/{model}/layer-norm",
       .cause = "layer norm uses the unbiased variance",
       .advice = "Divide by the width, not by the width minus one.",
       .normalize = UnbiasedVariance},
      {.name = "no-final-norm",
       .caught_by = "parity/{model}/hidden",
       .cause = "the final layer norm is missing",
       .advice = "Apply emb_layer_norm_after to the last block's output.",
       .edit_block =
           [](BlockSpec& block) {
             return !std::holds_alternative<NormSpec>(block);
           }},
      {.name = "no-head-bias",
       .caught_by = "parity/{model}/logits",
       .cause = "lm_head.bias is not added",
       .edit_block = Edit<HeadSpec, DropHeadBias>},
      {.name = "tf32-products",
       .caught_by = "operator/{model}/linear",
       .cause = "products are TF32",
       .linear = Tf32Products},
      {.name = "bf16-weights",
       .caught_by = "published/{model}/logits",
       .cause = "weights are rounded to bf16",
       .linear = Bf16Weights},
      {.name = "lost-remainder",
       .caught_by = "invariance/{model}/threads",
       .cause =
           "tokens left over after an even split among threads are skipped",
       .gelu = LosingTheRemainder},
  };
}

std::vector<ModelFault> EffectsOfRounding() {
  return {{.name = "rounded-weights", .linear = Bf16Weights},
          {.name = "rounded-norm-weights", .normalize = Bf16NormWeights},
          {.name = "truncated-operands", .linear = ShrunkenProducts}};
}

}  // namespace esmark::internal
