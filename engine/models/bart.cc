#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/models/activation.h"
#include "engine/models/families.h"
#include "engine/models/layers.h"

namespace esmark::internal {
namespace {

using Keys = AttentionKeys;
using Stage = BlockPlan::Stage;

constexpr double kEpsilon = 1e-5;

// A learned position embedding table starts with two rows that are never used.
constexpr int kUnusedPositions = 2;

struct Variant {
  // True for post-norm. Otherwise the layers are pre-norm, and each stack ends
  // with one more LayerNorm.
  bool norm_last = true;
  // If false, position embeddings are learned, and a LayerNorm follows the
  // embeddings.
  bool sinusoidal = false;
  int usual_vocabulary = 50265;
};

// Returns sinusoidal position embeddings. Each row has all the sines, and then
// all the cosines.
HostTensor Sinusoids(int positions, int width) {
  const int sines = (width + 1) / 2;
  Array table({positions, width});
  for (int column = 0; column < width; ++column) {
    const double period = std::pow(1e4, 2.0 * (column % sines) / width);
    for (int position = 0; position < positions; ++position) {
      const double angle = position / period;
      table.row(position)[column] = static_cast<float>(
          column < sines ? std::sin(angle) : std::cos(angle));
    }
  }
  return HostTensor(std::move(table));
}

// Plans the encoder or the decoder. Config fields that are not set get the same
// defaults as in transformers.
class Stack {
 public:
  Stack(ConfigReader& reader, Variant variant, Stage stage)
      : variant_(variant),
        stage_(stage),
        side_(stage == Stage::kDecoder ? "decoder" : "encoder"),
        width_(reader.Size("d_model", 1024)),
        layers_(reader.Size((side_ + "_layers").c_str(), 12)),
        heads_(reader.Size((side_ + "_attention_heads").c_str(), 16)),
        inner_width_(reader.Size((side_ + "_ffn_dim").c_str(), 4096)),
        positions_(reader.Size("max_position_embeddings", 1024)),
        vocabulary_(reader.Integer("vocab_size", 1,
                                   ConfigReader::kMaxVocabulary,
                                   variant.usual_vocabulary)),
        pad_id_(reader.Integer("pad_token_id", 0, ConfigReader::kMaxVocabulary,
                               variant.sinusoidal ? 58100 : 1)),
        deviation_(reader.Number("init_std", 0.02)),
        scaled_(reader.Flag("scale_embedding", false)),
        shared_(reader.Flag("share_encoder_decoder_embeddings", true)),
        tied_(reader.Flag("tie_word_embeddings", true)),
        activation_(ActivationNamed(reader.Text("activation_function", "gelu"),
                                    "activation_function", reader)) {
    if (!shared_ && stage == Stage::kDecoder) {
      vocabulary_ = reader.Integer("decoder_vocab_size", 1,
                                   ConfigReader::kMaxVocabulary, vocabulary_);
    }
    reader.Require(width_ % heads_ == 0,
                   absl::StrCat("d_model must be a multiple of ", side_,
                                "_attention_heads"));
  }

  ModelShape shape() const { return {layers_, width_, vocabulary_}; }
  int positions() const { return positions_; }
  bool shared() const { return shared_; }

  TensorSpec Table(const std::string& name) const {
    std::vector<std::string> group = {"model.decoder.embed_tokens.weight"};
    if (shared_)
      group.insert(group.begin(), {"model.shared.weight",
                                   "model.encoder.embed_tokens.weight"});
    if (tied_) group.emplace_back("lm_head.weight");
    TensorSpec table = {name, {vocabulary_, width_}, {0, deviation_}};
    if (name != "lm_head.weight" && pad_id_ < vocabulary_)
      table.initial.zero_row = pad_id_;
    return Tied(std::move(table), std::move(group));
  }

  ProjectionSpec Top(TensorSource source, Head head) const {
    if (head.kind == Head::Kind::kSequenceClassifier) {
      return SequenceClassifier(source, "classification_head", width_,
                                head.labels, deviation_);
    }
    return {.output = {source(Table("lm_head.weight")),
                       source({.name = "final_logits_bias",
                               .shape = {1, vocabulary_},
                               .compute = [size = vocabulary_] {
                                 return HostTensor(Array({1, size}));
                               }})}};
  }

  void AddTo(ModelPlan& plan) const {
    const bool decodes = stage_ == Stage::kDecoder;
    const std::string stack = "model." + side_;
    const auto add = [&](const std::string& module, auto method,
                         auto... arguments) {
      plan.blocks.push_back({module,
                             [=, *this](TensorSource source) {
                               return (this->*method)(source, module,
                                                      arguments...);
                             },
                             false, stage_});
    };
    add(stack, &Stack::Embed);
    if (!variant_.sinusoidal) add(stack + ".layernorm_embedding", &Stack::Norm);
    for (int i = 0; i < layers_; ++i) {
      plan.blocks.back().ends_layer = decodes;
      const std::string layer = absl::StrCat(stack, ".layers.", i);
      add(layer, &Stack::Attention, decodes ? Keys::kSoFar : Keys::kAll);
      if (decodes) add(layer, &Stack::Attention, Keys::kEncoder);
      add(layer, &Stack::FeedForward);
    }
    if (!variant_.norm_last) add(stack + ".layer_norm", &Stack::Norm);
    plan.blocks.back().ends_layer = decodes;

    plan.ruled_out[absl::StrCat(stack, ".layers.", layers_, ".fc1.weight")] =
        side_ + "_layers";
    if (variant_.norm_last)
      plan.ruled_out[stack + ".layer_norm.weight"] = "model_type";
  }

 private:
  EmbedSpec Embed(TensorSource source, const std::string& stack) const {
    const int unused = variant_.sinusoidal ? 0 : kUnusedPositions;
    TensorSpec positions = {stack + ".embed_positions.weight",
                            {unused + positions_, width_},
                            {0, deviation_}};
    if (variant_.sinusoidal)
      positions.compute = std::bind_front(Sinusoids, positions_, width_);
    return {.table = source(Table(stack + ".embed_tokens.weight")),
            .positions = source(positions),
            .position_rule = {.first_row = unused},
            .scale = scaled_ ? std::sqrt(width_) : 1};
  }

  NormSpec Norm(TensorSource source, const std::string& name) const {
    return LayerNorm(source, name, width_, kEpsilon);
  }

  AttentionSpec Attention(TensorSource source, const std::string& layer,
                          Keys keys) const {
    const std::string name =
        layer + (keys == Keys::kEncoder ? ".encoder_attn" : ".self_attn");
    const auto linear = [&](const char* part) {
      return Linear(source, name + part, width_, width_, deviation_);
    };
    const int head_size = width_ / heads_;
    return {.norm = Norm(source, name + "_layer_norm"),
            .query = linear(".q_proj"),
            .key = linear(".k_proj"),
            .value = linear(".v_proj"),
            .output = linear(".out_proj"),
            .heads = heads_,
            .scale = 1 / std::sqrt(head_size),
            .keys = keys,
            .norm_last = variant_.norm_last};
  }

  FeedForwardSpec FeedForward(TensorSource source,
                              const std::string& layer) const {
    return {
        .norm = Norm(source, layer + ".final_layer_norm"),
        .up = Linear(source, layer + ".fc1", inner_width_, width_, deviation_),
        .down =
            Linear(source, layer + ".fc2", width_, inner_width_, deviation_),
        .activation = activation_,
        .norm_last = variant_.norm_last};
  }

  Variant variant_;
  Stage stage_;
  std::string side_;
  int width_;
  int layers_;
  int heads_;
  int inner_width_;
  int positions_;
  int vocabulary_;
  int pad_id_;
  double deviation_;  // Standard deviation for initialising weights.
  bool scaled_;
  bool shared_;  // Whether the encoder and decoder share embeddings.
  bool tied_;    // Whether the head is tied to the decoder's embeddings.
  Activation activation_;
};

ModelPlan Plan(ConfigReader& reader, Head head, Variant variant) {
  const Stack encoder(reader, variant, Stage::kEncoder);
  const Stack decoder(reader, variant, Stage::kDecoder);
  const auto [layers, width, vocabulary] = decoder.shape();
  const bool classifies = head.kind == Head::Kind::kSequenceClassifier;
  ModelPlan plan = {
      .description = {.shape = {layers, width, encoder.shape().vocabulary},
                      .max_tokens = decoder.positions(),
                      .logits = classifies ? head.labels : vocabulary,
                      .decoder_vocabulary = vocabulary},
      .base_prefix = "model."};
  if (encoder.shared()) plan.aliases = {encoder.Table("model.shared.weight")};
  encoder.AddTo(plan);
  decoder.AddTo(plan);
  plan.blocks.push_back(
      {.module = classifies ? "classification_head" : "lm_head",
       .assemble =
           [=](TensorSource source) { return decoder.Top(source, head); },
       .stage = Stage::kHead});
  return plan;
}

}  // namespace

ModelPlan PlanBart(ConfigReader& reader, Head head) {
  ModelPlan plan = Plan(reader, head, {});
  ModelDescription& description = plan.description;
  description.decoder_start_id = reader.Integer(
      "decoder_start_token_id", 0, description.decoder_vocabulary - 1, 2);
  if (head.kind == Head::Kind::kSequenceClassifier) {
    description.pooling = ModelDescription::Pooling::kLastEos;
    description.eos_id =
        reader.Integer("eos_token_id", 0, description.shape.vocabulary - 1, 2);
  }
  return plan;
}

ModelPlan PlanMBart(ConfigReader& reader, Head head) {
  return Plan(reader, head, {.norm_last = false});
}

ModelPlan PlanMarian(ConfigReader& reader, Head head) {
  return Plan(reader, head, {.sinusoidal = true, .usual_vocabulary = 58101});
}

}  // namespace esmark::internal
