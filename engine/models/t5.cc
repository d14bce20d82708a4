#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/models/activation.h"
#include "engine/models/families.h"
#include "engine/models/layers.h"

namespace esmark::internal {
namespace {

using Keys = AttentionKeys;
using Stage = BlockPlan::Stage;

// The relative position bias takes memory that is quadratic in the length.
constexpr int kMaxTokens = 8192;

class T5 {
 public:
  // Config fields that are not set get the same defaults as in transformers.
  explicit T5(ConfigReader& reader)
      : vocabulary_(reader.Integer("vocab_size", 1,
                                   ConfigReader::kMaxVocabulary, 32128)),
        width_(reader.Size("d_model", 512)),
        heads_(reader.Size("num_heads", 8)),
        head_size_(reader.Size("d_kv", 64)),
        inner_width_(reader.Size("d_ff", 2048)),
        buckets_(reader.Integer("relative_attention_num_buckets", 4,
                                ConfigReader::kMaxSize, 32)),
        max_distance_(reader.Integer("relative_attention_max_distance",
                                     buckets_ / 2 + 1, ConfigReader::kMaxSize,
                                     128)),
        epsilon_(reader.Number("layer_norm_epsilon", 1e-6)),
        factor_(reader.Number("initializer_factor", 1)),
        tied_(reader.Flag("tie_word_embeddings", true)),
        // transformers 5 always saves tie_word_embeddings as true. It records
        // whether to scale the outputs, which that flag used to imply, in this
        // field.
        scaled_(reader.Flag("scale_decoder_outputs", tied_)) {
    const std::string kind = reader.Text("feed_forward_proj", "relu");
    gated_ = kind.starts_with("gated-");
    activation_ = ActivationNamed(
        kind == "gated-gelu" ? "gelu_new" : absl::StripPrefix(kind, "gated-"),
        "feed_forward_proj", reader);
  }

  int vocabulary() const { return vocabulary_; }
  int width() const { return width_; }

  TensorSpec Table(const std::string& name) const {
    std::vector<std::string> group = {"shared.weight",
                                      "encoder.embed_tokens.weight",
                                      "decoder.embed_tokens.weight"};
    if (tied_) group.emplace_back("lm_head.weight");
    return Tied({name, {vocabulary_, width_}, {0, factor_}}, std::move(group));
  }

  NormSpec Norm(TensorSource source, const std::string& name) const {
    return {.weight = source({name + ".weight", {width_}, {.mean = factor_}}),
            .epsilon = epsilon_,
            .kind = NormKind::kRmsNorm};
  }

  AttentionSpec Attention(TensorSource source, const std::string& stack,
                          int block, Keys keys) const {
    const bool crosses = keys == Keys::kEncoder;
    const std::string layer =
        absl::StrCat(stack, ".block.", block, ".layer.", crosses ? 1 : 0);
    const std::string name =
        layer + (crosses ? ".EncDecAttention" : ".SelfAttention");
    const int all_heads = heads_ * head_size_;
    AttentionSpec attention = {
        .norm = Norm(source, layer + ".layer_norm"),
        // T5 does not scale attention scores. The scale is folded into the
        // initial query weights instead.
        .query = Linear(source, name + ".q", all_heads, width_,
                        1 / std::sqrt(head_size_)),
        .key = Linear(source, name + ".k", all_heads, width_),
        .value = Linear(source, name + ".v", all_heads, width_),
        .output = Linear(source, name + ".o", width_, all_heads),
        .heads = heads_,
        .keys = keys,
        .max_distance = max_distance_,
    };
    if (!crosses) {
      attention.distance_bias = source(
          {.name =
               stack +
               ".block.0.layer.0.SelfAttention.relative_attention_bias.weight",
           .shape = {buckets_, heads_},
           .initial = {0, factor_ / std::sqrt(width_)},
           .borrowed = block > 0});
    }
    return attention;
  }

  FeedForwardSpec FeedForward(TensorSource source,
                              const std::string& layer) const {
    const std::string name = layer + ".DenseReluDense";
    return {
        .norm = Norm(source, layer + ".layer_norm"),
        .up = Linear(source, name + (gated_ ? ".wi_0" : ".wi"), inner_width_,
                     width_),
        .down = Linear(source, name + ".wo", width_, inner_width_),
        .activation = activation_,
        .gate = gated_ ? std::optional(Linear(source, name + ".wi_1",
                                              inner_width_, width_))
                       : std::nullopt,
    };
  }

  ProjectionSpec Top(TensorSource source) const {
    return {.output = {source(Table("lm_head.weight"))},
            .scale = scaled_ ? 1 / std::sqrt(width_) : 1};
  }

 private:
  LinearSpec Linear(TensorSource source, const std::string& name, int outputs,
                    int inputs, double gain = 1) const {
    return {source({name + ".weight",
                    {outputs, inputs},
                    {0, gain * factor_ / std::sqrt(inputs)}})};
  }

  int vocabulary_;
  int width_;
  int heads_;
  int head_size_;
  int inner_width_;
  int buckets_;
  int max_distance_;
  double epsilon_;
  double factor_;  // Scales the weights when they are initialised.
  bool tied_;
  bool scaled_;
  bool gated_;
  Activation activation_;
};

void AddStack(const T5& t5, Stage stage, int layers, ModelPlan& plan) {
  const bool decodes = stage == Stage::kDecoder;
  const std::string stack = decodes ? "decoder" : "encoder";
  const auto add = [&](const std::string& module, auto assemble) {
    plan.blocks.push_back({module, std::move(assemble), false, stage});
  };
  add(stack + ".embed_tokens", [=](TensorSource source) {
    return EmbedSpec{source(t5.Table(stack + ".embed_tokens.weight"))};
  });
  for (int i = 0; i < layers; ++i) {
    plan.blocks.back().ends_layer = decodes;
    const std::string block = absl::StrCat(stack, ".block.", i);
    add(block, [=](TensorSource source) {
      return t5.Attention(source, stack, i,
                          decodes ? Keys::kSoFar : Keys::kAll);
    });
    if (decodes) {
      add(block, [=](TensorSource source) {
        return t5.Attention(source, stack, i, Keys::kEncoder);
      });
    }
    add(block, [=](TensorSource source) {
      return t5.FeedForward(source,
                            block + (decodes ? ".layer.2" : ".layer.1"));
    });
  }
  const std::string norm = stack + ".final_layer_norm";
  add(norm, [=](TensorSource source) { return t5.Norm(source, norm); });
  plan.blocks.back().ends_layer = decodes;
  plan.ruled_out[absl::StrCat(stack, ".block.", layers,
                              ".layer.0.layer_norm.weight")] =
      decodes ? "num_decoder_layers" : "num_layers";
}

}  // namespace

ModelPlan PlanT5(ConfigReader& reader, Head /*head*/) {
  const T5 t5(reader);
  const int encoder_layers = reader.Size("num_layers", 6);
  const int decoder_layers = reader.Size("num_decoder_layers", encoder_layers);
  ModelPlan plan = {
      .description = {.shape = {decoder_layers, t5.width(), t5.vocabulary()},
                      .max_tokens = kMaxTokens,
                      .logits = t5.vocabulary(),
                      .decoder_vocabulary = t5.vocabulary()},
      .base_prefix = "transformer.",
      .aliases = {t5.Table("shared.weight")},
      .overflows_fp16 = true};
  AddStack(t5, Stage::kEncoder, encoder_layers, plan);
  AddStack(t5, Stage::kDecoder, decoder_layers, plan);
  plan.blocks.push_back(
      {.module = "lm_head",
       .assemble = [=](TensorSource source) { return t5.Top(source); },
       .stage = Stage::kHead});
  return plan;
}

}  // namespace esmark::internal
