#include "engine/models/esm.h"

#include <cmath>
#include <string>

#include "ATen/ops/arange.h"
#include "ATen/ops/pow.h"
#include "absl/strings/str_cat.h"

namespace esmark {
namespace {

// Training chose 15% of the tokens, and masked 80% of those.
constexpr double kKeptInTraining = 1 - 0.15 * 0.8;

constexpr char kEmbeddings[] = "esm.embeddings.word_embeddings.weight";
constexpr char kDecoder[] = "lm_head.decoder.weight";

LinearSpec Linear(TensorSource source, const std::string& name, int outputs,
                  int inputs) {
  return {source({{name + ".weight"}, {outputs, inputs}}),
          source({{name + ".bias"}, {outputs}})};
}

NormSpec Norm(TensorSource source, const std::string& name,
              const EsmConfig& config) {
  return {source({{name + ".weight", name + ".gamma"}, {config.shape.width}}),
          source({{name + ".bias", name + ".beta"}, {config.shape.width}}),
          config.epsilon};
}

TensorSpec InvFreq(const std::string& layer, const EsmConfig& config) {
  const int size = config.shape.width / config.heads;
  const std::string suffix = "attention.self.rotary_embeddings.inv_freq";
  return {
      .names = {layer + suffix, "esm.encoder.layer.*." + suffix,
                "esm.rotary_embeddings.inv_freq"},
      .shape = {size / 2},
      // ESM-2 was trained with these rounded to fp16. The exact values would
      // turn position 1,023 by up to 0.16 radians too much.
      .compute =
          [size, base = config.rotary_base] {
            const at::Tensor exponents =
                at::arange(0, size, 2, at::kFloat).div(size);
            return at::pow(base, exponents)
                .reciprocal()
                .to(at::kHalf)
                .to(at::kFloat);
          },
  };
}

EmbedSpec Embed(TensorSource source, const EsmConfig& config) {
  EmbedSpec embed = {source({{kEmbeddings, kDecoder},
                             {config.shape.vocabulary, config.shape.width}})};
  if (config.dropout_mask_id) {
    embed.dropout = {*config.dropout_mask_id, kKeptInTraining};
  }
  return embed;
}

AttentionSpec Attention(TensorSource source, const std::string& layer,
                        const EsmConfig& config) {
  const int width = config.shape.width;
  const int head_size = width / config.heads;
  return {
      .norm = Norm(source, layer + "attention.LayerNorm", config),
      .query = Linear(source, layer + "attention.self.query", width, width),
      .key = Linear(source, layer + "attention.self.key", width, width),
      .value = Linear(source, layer + "attention.self.value", width, width),
      .output = Linear(source, layer + "attention.output.dense", width, width),
      .heads = config.heads,
      .scale = 1 / std::sqrt(head_size),
      .inv_freq = source(InvFreq(layer, config)),
  };
}

FeedForwardSpec FeedForward(TensorSource source, const std::string& layer,
                            const EsmConfig& config) {
  const int width = config.shape.width;
  return {
      .norm = Norm(source, layer + "LayerNorm", config),
      .up = Linear(source, layer + "intermediate.dense", config.inner_width,
                   width),
      .down = Linear(source, layer + "output.dense", width, config.inner_width),
  };
}

HeadSpec Head(TensorSource source, const EsmConfig& config) {
  const auto [layers, width, vocabulary] = config.shape;
  return {
      .dense = Linear(source, "lm_head.dense", width, width),
      .norm = Norm(source, "lm_head.layer_norm", config),
      .decoder = {source({{kDecoder, kEmbeddings}, {vocabulary, width}}),
                  source({{"lm_head.bias"}, {vocabulary}})},
  };
}

}  // namespace

ModelPlan PlanEsm(const EsmConfig& config) {
  ModelPlan plan = {.shape = config.shape};
  plan.body.push_back(
      {[=](TensorSource source) { return Embed(source, config); }, true});
  for (int i = 0; i < config.shape.layers; ++i) {
    const std::string layer = absl::StrCat("esm.encoder.layer.", i, ".");
    plan.body.push_back({[=](TensorSource source) {
      return Attention(source, layer, config);
    }});
    // transformers shows the last layer only after the final norm.
    plan.body.push_back({[=](TensorSource source) {
                           return FeedForward(source, layer, config);
                         },
                         i + 1 < config.shape.layers});
  }
  plan.body.push_back({[=](TensorSource source) {
                         return Norm(source, "esm.encoder.emb_layer_norm_after",
                                     config);
                       },
                       true});
  plan.head = {[=](TensorSource source) { return Head(source, config); }};
  return plan;
}

}  // namespace esmark
