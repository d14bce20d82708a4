// The parts that several model families have in common. A function that builds
// a torch.nn layer requests its tensors from `source`, under the module `name`.

#ifndef ESMARK_ENGINE_MODELS_LAYERS_H_
#define ESMARK_ENGINE_MODELS_LAYERS_H_

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "engine/models/plan.h"

namespace esmark::internal {

inline LinearSpec Linear(TensorSource source, const std::string& name,
                         int outputs, int inputs, double deviation) {
  return {
      source({name + ".weight", {outputs, inputs}, {.deviation = deviation}}),
      source({name + ".bias", {outputs}})};
}

inline NormSpec LayerNorm(TensorSource source, const std::string& name,
                          int width, double epsilon) {
  return {source({name + ".weight", {width}, {.mean = 1}, name + ".gamma"}),
          source({name + ".bias", {width}, {}, name + ".beta"}), epsilon};
}

// Returns RoPE's inv_freq, computed in fp32 with transformers' formula.
inline Array RotaryFrequencies(int head_size, double base) {
  Array inv_freq({head_size / 2});
  for (int i = 0; i < head_size / 2; ++i) {
    const float exponent =
        static_cast<float>(2 * i) / static_cast<float>(head_size);
    inv_freq.values[i] = 1 / std::pow(static_cast<float>(base), exponent);
  }
  return inv_freq;
}

// If `spec` is in `group`, ties it to the other members, which are looked up in
// that order when the file lacks it. Otherwise returns it unchanged.
inline TensorSpec Tied(TensorSpec spec, std::vector<std::string> group) {
  if (std::erase(group, spec.name) > 0) spec.ties = std::move(group);
  return spec;
}

// Returns a classifier head: a dense layer, tanh, and a projection to the
// labels.
inline ProjectionSpec SequenceClassifier(TensorSource source,
                                         const std::string& name, int width,
                                         int labels, double deviation) {
  return {Linear(source, name + ".dense", width, width, deviation),
          Linear(source, name + ".out_proj", labels, width, deviation)};
}

// Returns the description of an encoder with `heads` attention heads in each
// layer. A sequence classifier reads the cls token.
inline ModelDescription DescribeEncoder(ModelShape shape, int heads,
                                        Head head) {
  using enum ModelDescription::Pooling;
  return {.shape = shape,
          .heads = heads,
          .logits = head.kind == Head::Kind::kLanguageModel ? shape.vocabulary
                                                            : head.labels,
          .pooling = head.kind == Head::Kind::kSequenceClassifier ? kFirstToken
                                                                  : kNone};
}

// Appends an attention block and a feed-forward block for each layer to `plan`,
// which already has its embedding. `family` assembles them, given the name of
// the layer, which is `prefix` followed by its index.
template <typename Family>
void AddEncoderLayers(const Family& family, const char* prefix,
                      ModelPlan& plan) {
  for (int i = 0; i < plan.description.shape.layers; ++i) {
    plan.blocks.back().ends_layer = true;
    const std::string layer = prefix + std::to_string(i);
    plan.blocks.push_back({layer, [=](TensorSource source) {
                             return family.Attention(source, layer);
                           }});
    plan.blocks.push_back({layer, [=](TensorSource source) {
                             return family.FeedForward(source, layer);
                           }});
  }
}

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODELS_LAYERS_H_
