// The layers of torch.nn that families share, by the name of their module.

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

// RoPE's inv_freq, by the formula of transformers in fp32.
inline Array RotaryFrequencies(int head_size, double base) {
  Array inv_freq({head_size / 2});
  for (int i = 0; i < head_size / 2; ++i) {
    const float exponent =
        static_cast<float>(2 * i) / static_cast<float>(head_size);
    inv_freq.values[i] = 1 / std::pow(static_cast<float>(base), exponent);
  }
  return inv_freq;
}

// Returns `spec` tied to the others of `group`, which are tried in that order.
inline TensorSpec Tied(TensorSpec spec, std::vector<std::string> group) {
  if (std::erase(group, spec.name) > 0) spec.ties = std::move(group);
  return spec;
}

// A dense layer, tanh, and a projection to the labels.
inline ProjectionSpec SequenceClassifier(TensorSource source,
                                         const std::string& name, int width,
                                         int labels, double deviation) {
  return {Linear(source, name + ".dense", width, width, deviation),
          Linear(source, name + ".out_proj", labels, width, deviation)};
}

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_LAYERS_H_
