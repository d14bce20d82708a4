#include "engine/testing/tiny_model.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status_matchers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "engine/checkpoint/safetensors.h"

namespace esmark::internal {

TinyModel::TinyModel(int width, int heads, int inner_width, int layers)
    : config(absl::StrFormat(
          R"({"model_type": "esm", "position_embedding_type": "rotary",
              "num_hidden_layers": %d, "hidden_size": %d, "vocab_size": 33,
              "num_attention_heads": %d, "intermediate_size": %d,
              "layer_norm_eps": 1e-5, "token_dropout": true, "mask_token_id": 32})",
          layers, width, heads, inner_width)),
      folder(Must(TempFolder::Create())) {
  std::mt19937 random(1);
  const auto add = [&](const std::string& name, std::vector<int64_t> shape,
                       float mean, float deviation) {
    std::normal_distribution<float> normal(mean, deviation);
    Array& tensor = tensors[name] = Array(std::move(shape));
    for (float& value : tensor.values) value = normal(random);
  };
  const auto linear = [&](const std::string& name, int outputs, int inputs) {
    add(name + ".weight", {outputs, inputs}, 0,
        1 / std::sqrt(static_cast<float>(inputs)));
    add(name + ".bias", {outputs}, 0, 0.2f);
  };
  const auto norm = [&](const std::string& name) {
    add(name + ".weight", {width}, 1, 0.2f);
    add(name + ".bias", {width}, 0, 0.2f);
  };
  add("esm.embeddings.word_embeddings.weight", {33, width}, 0, 1);
  for (int i = 0; i < layers; ++i) {
    const std::string layer = absl::StrCat("esm.encoder.layer.", i, ".");
    norm(layer + "attention.LayerNorm");
    for (const char* part :
         {"self.query", "self.key", "self.value", "output.dense"}) {
      linear(layer + "attention." + part, width, width);
    }
    norm(layer + "LayerNorm");
    linear(layer + "intermediate.dense", inner_width, width);
    linear(layer + "output.dense", width, inner_width);
  }
  norm("esm.encoder.emb_layer_norm_after");
  linear("lm_head.dense", width, width);
  norm("lm_head.layer_norm");
  add("lm_head.bias", {33}, 0, 1);
}

TinyModel TinyModel::WithTensors(int count, int width) {
  // Each layer has 16 tensors, and the rest of the model has 8. A layer may
  // also have an inv_freq tensor, and those make up the remainder.
  TinyModel model(width, 2, 4 * width, (count - 8) / 16);
  for (int layer = 0; std::ssize(model.tensors) < count; ++layer) {
    model.tensors[absl::StrCat("esm.encoder.layer.", layer,
                               ".attention.self.rotary_embeddings.inv_freq")] =
        Array({width / 4});
  }
  return model;
}

std::string TinyModel::Save() const {
  ABSL_EXPECT_OK(WriteFileAtomically(folder.path() / "config.json", config));
  ABSL_EXPECT_OK(WriteFileAtomically(folder.path() / "model.safetensors",
                                     EncodeArrays(tensors)));
  return folder.path();
}

double WorstError(const Array& actual, const Array& expected) {
  if (actual.shape != expected.shape) return HUGE_VAL;
  double worst = 0;
  double squares = 0;
  for (size_t i = 0; i < expected.values.size(); ++i) {
    const double error = std::abs(actual.values[i] - expected.values[i]);
    worst = std::max(worst, std::isnan(error) ? HUGE_VAL : error);
    squares += std::pow(expected.values[i], 2);
  }
  if (worst == 0) return 0;
  return worst /
         std::sqrt(squares / static_cast<double>(expected.values.size()));
}

}  // namespace esmark::internal
