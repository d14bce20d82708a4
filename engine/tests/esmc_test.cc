// The cases family/esmc* compare ESM C with transformers. These tests cover its
// other layouts, and the tasks.

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/testing.h"
#include "engine/embed.h"
#include "engine/engine.h"
#include "engine/models/model_classes.h"
#include "engine/score.h"
#include "engine/testing/family_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using Renamings = std::vector<std::pair<std::string, std::string>>;

// Appends the rows of each of `parts` to the first, in all three layers.
void StackRows(Arrays& tensors, const std::vector<std::string>& parts) {
  for (int layer = 0; layer < 3; ++layer) {
    const auto name = [&](const std::string& part) {
      return absl::StrCat("esmc.layers.", layer, ".", part, ".weight");
    };
    Array& stack = tensors.at(name(parts.front()));
    for (size_t i = 1; i < parts.size(); ++i) {
      const Array rows = tensors.extract(name(parts[i])).mapped();
      stack.shape.front() += rows.shape.front();
      stack.values.insert(stack.values.end(), rows.values.begin(),
                          rows.values.end());
    }
  }
}

void StackAndRename(const FamilyModel& model, Renamings renamings,
                    const std::string& prefix = "") {
  renamings.insert(renamings.end(), {{"self_attn.q_norm", "attn.q_ln"},
                                     {"self_attn.k_norm", "attn.k_ln"},
                                     {"self_attn.o_proj", "attn.out_proj"}});
  model.EditTensors([&](Arrays& tensors) {
    StackRows(tensors,
              {"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"});
    StackRows(tensors, {"mlp.gate_proj", "mlp.up_proj"});
    for (const auto& [name, tensor] : std::exchange(tensors, {}))
      tensors[prefix + absl::StrReplaceAll(name, renamings)] = tensor;
  });
}

void SaveInLayoutOf2024(const FamilyModel& model,
                        const std::string& prefix = "") {
  StackAndRename(model,
                 {{"esmc.embed_tokens", "embed"},
                  {"esmc.layers", "transformer.blocks"},
                  {"esmc.norm", "transformer.norm"},
                  {"input_layernorm", "attn.layernorm_qkv.0"},
                  {"self_attn.q_proj", "attn.layernorm_qkv.1"},
                  {"post_attention_layernorm", "ffn.0"},
                  {"mlp.gate_proj", "ffn.1"},
                  {"mlp.down_proj", "ffn.3"},
                  {"lm_head.dense", "sequence_head.0"},
                  {"lm_head.layer_norm", "sequence_head.2"},
                  {"lm_head.decoder", "sequence_head.3"}},
                 prefix);
}

class EsmCTest : public testing::Test {
 protected:
  const FamilyModel model_{"esmc"};
  const Array logits_ = LogitsOf(model_.path());
};

TEST_F(EsmCTest, TheLayoutOf2024GivesTheSameBits) {
  SaveInLayoutOf2024(model_);
  model_.Write("config.json", R"({"model_type": "ESMplusplus",
      "architectures": ["ESMplusplusForMaskedLM"], "hidden_size": 24,
      "num_attention_heads": 2, "num_hidden_layers": 3, "intermediate_size": 20})");
  EXPECT_EQ(LogitsOf(model_.path()), logits_);
}

TEST_F(EsmCTest, AWrapperPrefixIsUnderstood) {
  SaveInLayoutOf2024(model_, "module.");
  EXPECT_EQ(LogitsOf(model_.path()), logits_);
}

TEST_F(EsmCTest, TheLayoutOfTheEsmPackageGivesTheSameBits) {
  StackAndRename(model_,
                 {{"embed_tokens", "embed"},
                  {"esmc.layers", "esmc.transformer.blocks"},
                  {"esmc.norm", "esmc.transformer.norm"},
                  {"input_layernorm.", "attn.layernorm_qkv.layer_norm_"},
                  {"self_attn.q_proj", "attn.layernorm_qkv"},
                  {"post_attention_layernorm.", "ffn.layer_norm_"},
                  {"mlp.gate_proj.", "ffn.fc1_"},
                  {"mlp.down_proj.", "ffn.fc2_"},
                  {"lm_head.dense", "lm_head.0"},
                  {"lm_head.layer_norm", "lm_head.2"},
                  {"lm_head.decoder", "lm_head.3"}});
  model_.EditTensors([](Arrays& tensors) {
    tensors["esmc.transformer.blocks.0.ffn._extra_state"] = Array({1});
  });
  model_.Write("config.json", R"({"model_type": "esmc", "d_model": 24,
      "architectures": ["ESMCForMaskedLM"], "n_heads": 2, "n_layers": 3,
      "intermediate_size": 20})");
  EXPECT_EQ(LogitsOf(model_.path()), logits_);
}

TEST_F(EsmCTest, ATensorThatDoesNotFitIsRefusedByName) {
  for (const auto& [name, complaint] :
       Renamings{{"transformer.blocks.1.geom_attn.proj.weight", "geom_attn"},
                 {"transformer.blocks.1.attn.out_proj.bias", "o_proj.bias"},
                 {"transformer.blocks.3.ffn.3.weight", "num_hidden_layers"},
                 {"transformer.blocks.0.ffn.1.weight", "a multiple of 2"},
                 {"transformer.blocks.0.ffn.fc2_weight", "in two layouts"}}) {
    const FamilyModel model("esmc");
    SaveInLayoutOf2024(model);
    model.EditTensors([&](Arrays& tensors) { tensors[name] = Array({5}); });
    EXPECT_THAT(Engine::Load(model.path()), IsBadInput(complaint));
  }
}

TEST(EsmCConfigTest, ThePublishedSizesNeedNoInnerWidth) {
  const auto parameters = [](int layers, int width) {
    return Must(PlanModel(absl::StrCat(R"({"model_type": "esmc", "n_layers": )",
                                       layers, R"(, "d_model": )", width,
                                       R"(, "n_heads": )", width / 64, "}")))
        .description.cost.parameters;
  };
  EXPECT_EQ(parameters(30, 960), 332'997'184);
  EXPECT_EQ(parameters(36, 1152), 575'036'992);
  EXPECT_EQ(parameters(80, 2560), 6'352'005'184);
}

TEST(EsmCConfigTest, WhatWouldChangeTheOutputIsRefusedByName) {
  EXPECT_THAT(PlanModel(R"({"model_type": "esmc"})"),
              IsBadInput("hidden_size"));
  for (const auto& [field, value] :
       Renamings{{"rope_parameters", R"({"rope_type": "yarn"})"},
                 {"head_dim", "4"},
                 {"scale_residue", "false"}}) {
    EXPECT_THAT(
        PlanModel(absl::StrCat(
            R"({"model_type": "esmc", "n_layers": 1, "d_model": 16, "n_heads": 2, ")",
            field, R"(": )", value, "}")),
        IsBadInput(field));
  }
}

TEST_F(EsmCTest, AScoreIsTheDifferenceOfTwoLogitsAtAMask) {
  const Engine engine = Must(Engine::Load(model_.path()));
  const Array logits =
      Must(engine.Run({Tokenize("MK<mask>AY")}, {Output::kLogits}))[0].at(
          Output::kLogits);
  const double expected =
      logits.row(3)[Tokenize("W")[1]] - logits.row(3)[Tokenize("T")[1]];
  EXPECT_THAT(Must(Score(engine, "MKTAY", {"T3W"})),
              testing::ElementsAre(testing::DoubleNear(expected, 1e-5)));
}

TEST_F(EsmCTest, AProteinIsTruncatedOnlyBeyond2046Residues) {
  const Engine engine = Must(Engine::Load(model_.path()));
  const auto truncated = [&](const std::string& protein) {
    return Must(Embed(engine, protein,
                      {.long_proteins = EmbedOptions::Long::kTruncate}))
        .vectors;
  };
  const std::string protein = std::string(2045, 'A') + "W";
  EXPECT_EQ(truncated(protein + "KKK"), Must(Embed(engine, protein)).vectors);
}

}  // namespace
}  // namespace esmark::internal
