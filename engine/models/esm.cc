#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/half.h"
#include "engine/models/esm_config.h"
#include "engine/models/families.h"
#include "engine/models/layers.h"

namespace esmark::internal {
namespace {

// The fraction of tokens that were not masked in training, which token dropout
// rescales by. Training chose 15% of the tokens, and masked 80% of those.
constexpr double kKeptInTraining = 1 - 0.15 * 0.8;

constexpr char kEmbeddings[] = "esm.embeddings.word_embeddings.weight";
constexpr char kDecoder[] = "lm_head.decoder.weight";
constexpr char kInvFreq[] = "attention.self.rotary_embeddings.inv_freq";
constexpr char kLayerPrefix[] = "esm.encoder.layer.";

// Returns RoPE's inv_freq rounded to fp16, as it was when ESM-2 was trained.
// With the exact values, the rotation at position 1,023 would be off by up to
// 0.16 radians.
HostTensor ComputeInvFreq(int head_size, double base) {
  Array inv_freq = RotaryFrequencies(head_size, base);
  for (float& value : inv_freq.values) value = RoundToFp16(value);
  return HostTensor(std::move(inv_freq));
}

class Esm {
 public:
  Esm(const EsmConfig& config, bool tied)
      : config_(config), width_(config.shape.width), tied_(tied) {}

  EmbedSpec Embed(TensorSource source) const {
    EmbedSpec embed = {source(Table(kEmbeddings))};
    if (config_.dropout_mask_id)
      embed.dropout = {*config_.dropout_mask_id, kKeptInTraining};
    if (!config_.rotary()) {
      embed.positions = source({"esm.embeddings.position_embeddings.weight",
                                {config_.positions, width_},
                                {0, config_.deviation, config_.pad_id}});
      embed.position_rule = {.first_row = config_.pad_id + 1,
                             .pad_id = config_.pad_id};
    }
    return embed;
  }

  NormSpec Norm(TensorSource source, const std::string& name) const {
    return LayerNorm(source, name, width_, config_.epsilon);
  }

  AttentionSpec Attention(TensorSource source, const std::string& layer) const {
    const auto linear = [&](const char* name) {
      return Linear(source, layer + name, width_, width_, config_.deviation);
    };
    const int head_size = width_ / config_.heads;
    return {
        .norm = Norm(source, layer + ".attention.LayerNorm"),
        .query = linear(".attention.self.query"),
        .key = linear(".attention.self.key"),
        .value = linear(".attention.self.value"),
        .output = linear(".attention.output.dense"),
        .heads = config_.heads,
        .scale = 1 / std::sqrt(head_size),
        .inv_freq = config_.rotary() ? std::optional(source(InvFreq(layer)))
                                     : std::nullopt,
    };
  }

  FeedForwardSpec FeedForward(TensorSource source,
                              const std::string& layer) const {
    return {
        .norm = Norm(source, layer + ".LayerNorm"),
        .up = Linear(source, layer + ".intermediate.dense", config_.inner_width,
                     width_, config_.deviation),
        .down = Linear(source, layer + ".output.dense", width_,
                       config_.inner_width, config_.deviation),
    };
  }

  BlockSpec OutputHead(TensorSource source, Head head) const {
    if (head.kind == Head::Kind::kSequenceClassifier) {
      return SequenceClassifier(source, "classifier", width_, head.labels,
                                config_.deviation);
    }
    if (head.kind == Head::Kind::kTokenClassifier) {
      return ProjectionSpec{.output = Linear(source, "classifier", head.labels,
                                             width_, config_.deviation)};
    }
    return HeadSpec{
        .dense =
            Linear(source, "lm_head.dense", width_, width_, config_.deviation),
        .norm = Norm(source, "lm_head.layer_norm"),
        .decoder = {source(Table(kDecoder)),
                    source({"lm_head.bias", {config_.shape.vocabulary}})},
    };
  }

 private:
  TensorSpec Table(const std::string& name) const {
    TensorSpec table = {
        name, {config_.shape.vocabulary, width_}, {0, config_.deviation}};
    if (name == kEmbeddings) table.initial.zero_row = config_.pad_id;
    return tied_ ? Tied(table, {kEmbeddings, kDecoder}) : table;
  }

  TensorSpec InvFreq(const std::string& layer) const {
    const int size = width_ / config_.heads;
    return {
        .name = absl::StrCat(layer, ".", kInvFreq),
        .shape = {size / 2},
        // transformers 5 stores a single inv_freq for all layers.
        .ties = {absl::StrCat(kLayerPrefix, "*.", kInvFreq),
                 "esm.rotary_embeddings.inv_freq"},
        .compute =
            [size, base = config_.rotary_base] {
              return ComputeInvFreq(size, base);
            },
    };
  }

  EsmConfig config_;
  int width_;
  bool tied_;
};

ModelPlan Outline(const EsmConfig& config, Head head) {
  ModelPlan plan = {
      .description = DescribeEncoder(config.shape, config.heads, head),
      .base_prefix = "esm.",
      .contact_head = "contact_head.regression"};
  ModelDescription& description = plan.description;
  description.tokenizer = ModelDescription::Tokenizer::kEsm;
  description.fits_suites = config.rotary() && !config.has_embedding_norm;

  plan.harmless_suffixes = {"position_ids", "position_embeddings.weight",
                            "inv_freq", "decoder.bias"};
  plan.ruled_out[absl::StrCat(kLayerPrefix, config.shape.layers,
                              ".output.dense.weight")] = "num_hidden_layers";
  if (!config.has_embedding_norm)
    plan.ruled_out["esm.embeddings.layer_norm.weight"] =
        "emb_layer_norm_before";
  if (!config.rotary()) {
    description.max_tokens = config.positions - config.pad_id - 1;
    // ESM-2's files also have a position embedding table, which was never
    // trained. So it is inv_freq that reveals a model that uses RoPE.
    plan.ruled_out[absl::StrCat(kLayerPrefix, "0.", kInvFreq)] =
        "position_embedding_type";
  }
  return plan;
}

}  // namespace

ModelPlan PlanEsm(ConfigReader& reader, Head head) {
  const EsmConfig config = ReadEsmConfig(reader);
  const Esm esm(config, reader.Flag("tie_word_embeddings", true));
  ModelPlan plan = Outline(config, head);
  std::vector<BlockPlan>& blocks = plan.blocks;
  blocks.push_back({"esm.embeddings",
                    [=](TensorSource source) { return esm.Embed(source); }});
  if (config.has_embedding_norm) {
    blocks.push_back({"esm.embeddings", [=](TensorSource source) {
                        return esm.Norm(source, "esm.embeddings.layer_norm");
                      }});
  }
  AddEncoderLayers(esm, kLayerPrefix, plan);
  // transformers reports the last layer's hidden state after the final norm.
  const std::string norm = "esm.encoder.emb_layer_norm_after";
  blocks.push_back({norm,
                    [=](TensorSource source) { return esm.Norm(source, norm); },
                    /*ends_layer=*/true});
  blocks.push_back(
      {.module =
           head.kind == Head::Kind::kLanguageModel ? "lm_head" : "classifier",
       .assemble =
           [=](TensorSource source) { return esm.OutputHead(source, head); },
       .stage = BlockPlan::Stage::kHead});
  return plan;
}

}  // namespace esmark::internal
