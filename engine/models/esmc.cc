#include <cmath>
#include <iterator>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/models/activation.h"
#include "engine/models/esmc_layouts.h"
#include "engine/models/families.h"
#include "engine/models/layers.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal {
namespace {

// These constants are fixed by the architecture, and are not in config.json.
constexpr double kEsmCEpsilon = 1e-5;
constexpr double kLayersWithUnscaledBranches = 36;

struct EsmCConfig {
  ModelShape shape;
  int heads = 0;
  int inner_width = 0;
  Activation activation = Activation::kSilu;
  bool attention_bias = false;
  bool feed_forward_bias = false;
  double rotary_base = 0;
  double deviation = 0;  // Standard deviation for initialising weights.
};

// Reads a size under either of its names. The size is required, because
// transformers' defaults are those of the 6B model.
int ReadSize(ConfigReader& reader, const char* name, const char* older_name) {
  return reader.Size(!reader.Has(name) && reader.Has(older_name) ? older_name
                                                                 : name);
}

double ReadRotaryBase(ConfigReader& reader) {
  double base = reader.Number("rope_theta", 1e4);
  for (const char* field : {"rope_scaling", "rope_parameters"}) {
    reader.Within(field, [&](ConfigReader& rope) {
      base = rope.Number("rope_theta", base);
      rope.Require(
          rope.Text("rope_type", rope.Text("type", "default")) == "default",
          "rope_type must be default");
    });
  }
  reader.Require(base > 0, "rope_theta must be positive");
  return base;
}

EsmCConfig ReadEsmCConfig(ConfigReader& reader) {
  const int width = ReadSize(reader, "hidden_size", "d_model");
  // The default is 8/3 of the hidden size, rounded up to a multiple of 256.
  const int usual_inner_width = (8 * width + 3 * 255) / (3 * 256) * 256;
  const EsmCConfig config = {
      .shape = {ReadSize(reader, "num_hidden_layers", "n_layers"), width,
                reader.Integer("vocab_size", std::ssize(kVocabulary),
                               ConfigReader::kMaxSize, 64)},
      .heads = ReadSize(reader, "num_attention_heads", "n_heads"),
      .inner_width = reader.Size("intermediate_size", usual_inner_width),
      .activation = ActivationNamed(reader.Text("hidden_act", "silu"),
                                    "hidden_act", reader),
      .attention_bias = reader.Flag("attention_bias", false),
      .feed_forward_bias = reader.Flag("mlp_bias", false),
      .rotary_base = ReadRotaryBase(reader),
      .deviation = reader.Number("initializer_range", 0.02),
  };
  reader.Require(width % (2 * config.heads) == 0,
                 "hidden_size must be an even multiple of num_attention_heads");
  reader.Require(
      reader.Size("head_dim", width / config.heads) * config.heads == width,
      "head_dim times num_attention_heads must be hidden_size");
  reader.Require(reader.Size("mask_token_id", kMaskId) == kMaskId,
                 "mask_token_id must be 32");
  reader.Require(reader.Flag("scale_residue", true),
                 "scale_residue must be true");
  return config;
}

class EsmC {
 public:
  explicit EsmC(const EsmCConfig& config)
      : config_(config),
        width_(config.shape.width),
        residual_scale_(
            std::sqrt(kLayersWithUnscaledBranches / config.shape.layers)) {}

  EmbedSpec Embed(TensorSource source) const {
    return {source({"esmc.embed_tokens.weight",
                    {config_.shape.vocabulary, width_},
                    {.deviation = config_.deviation}})};
  }

  NormSpec NormWithoutBias(TensorSource source, const std::string& name) const {
    return {.weight = source({name + ".weight", {width_}, {.mean = 1}}),
            .epsilon = kEsmCEpsilon};
  }

  AttentionSpec Attention(TensorSource source, const std::string& layer) const {
    const std::string module = layer + ".self_attn.";
    const auto linear = [&](const char* name) {
      return Dense(source, module + name, width_, width_,
                   config_.attention_bias);
    };
    const int head_size = width_ / config_.heads;
    return {
        .norm = Norm(source, layer + ".input_layernorm"),
        .query = linear("q_proj"),
        .key = linear("k_proj"),
        .value = linear("v_proj"),
        .output = linear("o_proj"),
        .heads = config_.heads,
        .scale = 1 / std::sqrt(head_size),
        .inv_freq =
            HostTensor(RotaryFrequencies(head_size, config_.rotary_base)),
        .qk_norm = QkNormSpec{NormWithoutBias(source, module + "q_norm"),
                              NormWithoutBias(source, module + "k_norm")},
        .residual_scale = residual_scale_,
    };
  }

  // FeedForwardSpec applies the activation to `up`, and transformers applies it
  // to gate_proj. So the two names are swapped.
  FeedForwardSpec FeedForward(TensorSource source,
                              const std::string& layer) const {
    const auto linear = [&](const char* name, int outputs, int inputs) {
      return Dense(source, absl::StrCat(layer, ".mlp.", name), outputs, inputs,
                   config_.feed_forward_bias);
    };
    return {
        .norm = Norm(source, layer + ".post_attention_layernorm"),
        .up = linear("gate_proj", config_.inner_width, width_),
        .down = linear("down_proj", width_, config_.inner_width),
        .activation = config_.activation,
        .gate = linear("up_proj", config_.inner_width, width_),
        .residual_scale = residual_scale_,
    };
  }

  BlockSpec OutputHead(TensorSource source, Head head) const {
    if (head.kind == Head::Kind::kSequenceClassifier) {
      return SequenceClassifier(source, "classifier", width_, head.labels,
                                config_.deviation);
    }
    if (head.kind == Head::Kind::kTokenClassifier) {
      // The esm package calls this module "classifier".
      return ProjectionSpec{
          .output = {
              source({"score.weight",
                      {head.labels, width_},
                      {.deviation = config_.deviation},
                      "classifier.weight"}),
              source({"score.bias", {head.labels}, {}, "classifier.bias"})}};
    }
    return HeadSpec{
        .dense =
            Dense(source, "lm_head.dense", width_, width_, /*has_bias=*/true),
        .norm = Norm(source, "lm_head.layer_norm"),
        .decoder = Dense(source, "lm_head.decoder", config_.shape.vocabulary,
                         width_, /*has_bias=*/true),
    };
  }

 private:
  NormSpec Norm(TensorSource source, const std::string& name) const {
    return LayerNorm(source, name, width_, kEsmCEpsilon);
  }

  LinearSpec Dense(TensorSource source, const std::string& name, int outputs,
                   int inputs, bool has_bias) const {
    if (has_bias)
      return Linear(source, name, outputs, inputs, config_.deviation);
    return {source({name + ".weight",
                    {outputs, inputs},
                    {.deviation = config_.deviation}})};
  }

  EsmCConfig config_;
  int width_;
  double residual_scale_;
};

ModelPlan OutlineOfEsmC(const EsmCConfig& config, Head head) {
  ModelPlan plan = {
      .description = DescribeEncoder(config.shape, config.heads, head),
      .base_prefix = "esmc.",
      .translate_name = TranslateEsmCName};
  ModelDescription& description = plan.description;
  description.tokenizer = ModelDescription::Tokenizer::kEsmResidues;
  description.trained_tokens = 2048;
  description.fits_suites = true;
  plan.harmless_suffixes = {"inv_freq", "_extra_state"};
  plan.ruled_out[absl::StrCat("esmc.layers.", config.shape.layers,
                              ".mlp.down_proj.weight")] = "num_hidden_layers";
  return plan;
}

const char* HeadModule(Head head) {
  if (head.kind == Head::Kind::kLanguageModel) return "lm_head";
  return head.kind == Head::Kind::kTokenClassifier ? "score" : "classifier";
}

}  // namespace

ModelPlan PlanEsmC(ConfigReader& reader, Head head) {
  const EsmCConfig config = ReadEsmCConfig(reader);
  const EsmC esmc(config);
  ModelPlan plan = OutlineOfEsmC(config, head);
  std::vector<BlockPlan>& blocks = plan.blocks;
  blocks.push_back({"esmc.embed_tokens",
                    [=](TensorSource source) { return esmc.Embed(source); }});
  AddEncoderLayers(esmc, "esmc.layers.", plan);
  // transformers reports the last layer's hidden state after the final norm.
  blocks.push_back({"esmc.norm",
                    [=](TensorSource source) {
                      return esmc.NormWithoutBias(source, "esmc.norm");
                    },
                    /*ends_layer=*/true});
  blocks.push_back(
      {.module = HeadModule(head),
       .assemble =
           [=](TensorSource source) { return esmc.OutputHead(source, head); },
       .stage = BlockPlan::Stage::kHead});
  return plan;
}

}  // namespace esmark::internal
