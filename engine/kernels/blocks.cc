#include "engine/kernels/blocks.h"

#include <variant>
#include <vector>

#include "absl/functional/overload.h"

namespace esmark {

std::vector<at::Tensor*> WeightsOf(BlockSpec& block) {
  std::vector<at::Tensor*> weights;
  const auto add = [&](auto&... layers) {
    (weights.insert(weights.end(), {&layers.weight, &layers.bias}), ...);
  };
  std::visit(
      absl::Overload{
          [&](EmbedSpec& spec) { weights = {&spec.table, &spec.positions}; },
          [&](AttentionSpec& spec) {
            add(spec.norm, spec.query, spec.key, spec.value, spec.output);
            weights.push_back(&spec.distance_bias);
          },
          [&](FeedForwardSpec& spec) {
            add(spec.norm, spec.up, spec.gate, spec.down);
          },
          [&](NormSpec& spec) { add(spec); },
          [&](HeadSpec& spec) { add(spec.dense, spec.norm, spec.decoder); },
          [&](ProjectionSpec& spec) { add(spec.dense, spec.output); },
      },
      block);
  std::erase_if(weights,
                [](const at::Tensor* each) { return !each->defined(); });
  return weights;
}

}  // namespace esmark
