#include "engine/kernels/blocks.h"

#include <cstdint>
#include <variant>
#include <vector>

#include "absl/functional/overload.h"

namespace esmark {

void EmbedSpec::TokenDropout::Scales(const Batch& batch,
                                     std::vector<float>& scales) const {
  scales.clear();
  for (int i = 0; i < batch.sequences(); ++i) {
    const auto scale =
        static_cast<float>(kept_in_training / (1 - batch.Share(i, mask_id)));
    // A sequence of masks alone is NaN, as in transformers.
    for (const int32_t id : batch.sequence(i))
      scales.push_back(id == mask_id ? 0 * scale : scale);
  }
}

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
