// Builders for the torch.nn layers that several model families use. Each
// requests its tensors from `source`, under the module name `name`.

#ifndef ESMARK_ENGINE_MODELS_LAYERS_H_
#define ESMARK_ENGINE_MODELS_LAYERS_H_

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "engine/models/plan.h"

namespace esmark {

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

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_LAYERS_H_
