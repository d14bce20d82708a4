#include "engine/engine.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_replace.h"
#include "base/testing.h"
#include "engine/runtime/batching.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::absl::StatusCode;

Array Logits(const TinyModel& model) {
  Engine engine = Must(Engine::Load(model.Save()));
  return Must(engine.Run({Tokenize("MKT<mask>AYIAK")}, {Output::kLogits}))[0]
      .at(Output::kLogits);
}

void Rename(TinyModel& model, const std::string& from, const std::string& to) {
  model.tensors[to] = model.tensors.extract(from).mapped();
}

TEST(EngineTest, ReadsOtherSpellingsAndIgnoresDeadTensors) {
  TinyModel model;
  const Array expected = Logits(model);
  Rename(model, "esm.embeddings.word_embeddings.weight",
         "lm_head.decoder.weight");
  Rename(model, "esm.encoder.layer.1.LayerNorm.weight",
         "esm.encoder.layer.1.LayerNorm.gamma");
  model.tensors["esm.embeddings.position_embeddings.weight"] =
      Array({1026, 36});
  EXPECT_EQ(Logits(model), expected);
}

TEST(EngineTest, PrefersTheFilesInvFreqToTheFormula) {
  TinyModel model;
  const Array computed = Logits(model);
  Array& stored = model.tensors["esm.rotary_embeddings.inv_freq"] = Array({6});
  // 10000^(-i/6), rounded to fp16.
  stored.values = {0x1p0f,      0x1.b94p-3f, 0x1.7c4p-5f,
                   0x1.47cp-7f, 0x1.1a8p-9f, 0x1.e6cp-12f};
  EXPECT_EQ(Logits(model), computed);
  stored.values[1] = 0.3f;
  EXPECT_NE(Logits(model), computed);
}

TEST(EngineTest, NamesATensorThatIsMissingOrMisshapen) {
  TinyModel model;
  model.tensors["lm_head.bias"] = Array({32});
  EXPECT_THAT(Engine::Load(model.Save()),
              IsBadInput("lm_head.bias: its shape is [32]"));
  model.tensors.erase("lm_head.bias");
  EXPECT_THAT(Engine::Load(model.Save()),
              IsBadInput("lm_head.bias: it is missing"));
}

TEST(EngineTest, NamesWhatIsWrongWithAConfig) {
  TinyModel model;
  const std::string good = model.config;
  const auto load_with = [&](std::string_view from, std::string_view to) {
    model.config = absl::StrReplaceAll(good, {{from, to}});
    return Engine::Load(model.Save());
  };
  EXPECT_THAT(load_with("rotary", "relative_key"),
              IsBadInput("position_embedding_type"));
  EXPECT_THAT(load_with("\"esm\"", "\"bert\""),
              IsBadInput("model_type is \"bert\""));
  EXPECT_THAT(load_with("heads\": 3", "heads\": 0"),
              IsBadInput("num_attention_heads"));
  EXPECT_THAT(load_with("heads\": 3", "heads\": 4"),
              IsBadInput("even multiple"));
  EXPECT_THAT(load_with("1e-5", "\"small\""), IsBadInput("layer_norm_eps"));
  EXPECT_THAT(load_with("layers\": 2", "layers\": 1"),
              IsBadInput("disagrees with num_hidden_layers"));
  EXPECT_THAT(load_with("}", R"(, "pruned_heads": {"0": [1]}})"),
              IsBadInput("pruned_heads"));
  EXPECT_TRUE(load_with("}", R"(, "architectures": ["EsmForMyTask"]})").ok());
  EXPECT_THAT(load_with("}", ""), IsBadInput("config.json: parse error"));
}

TEST(EngineTest, TellsBadOptionsFromMissingHardware) {
  const TinyModel model;
  EXPECT_THAT(Engine::Load(model.Save(), {.device = "abacus"}),
              IsBadInput("abacus"));
  EXPECT_THAT(Engine::Load(model.Save(), {.isa = "mmx"}), IsBadInput("mmx"));
  EXPECT_THAT(Engine::Load(model.Save(), {.threads = -1}),
              IsBadInput("threads"));
  EXPECT_THAT(Engine::Load(model.Save(), {.device = "cuda:99"}),
              FailsWith(StatusCode::kUnavailable, "cuda:99"));
}

TEST(EngineTest, RefusesBadSequencesAndStaysUsable) {
  Engine engine = Must(Engine::Load(TinyModel().Save()));
  EXPECT_THAT(engine.Run({{0}, {0, 33}}, {Output::kMean}),
              IsBadInput("sequence 1: id 33"));
  EXPECT_THAT(engine.Run({{0, -1}}, {Output::kMean}), IsBadInput("id -1"));
  EXPECT_THAT(engine.Run({TokenIds()}, {Output::kMean}),
              IsBadInput("0 tokens"));
  EXPECT_THAT(engine.RunOperator("gelu", {}), IsBadInput("do not fit"));
  EXPECT_TRUE(Must(engine.Run({}, {Output::kMean})).empty());
}

TEST(EngineTest, TheMeanLeavesOutClsAndEos) {
  Engine engine = Must(Engine::Load(TinyModel().Save()));
  const auto outputs = Must(engine.Run({Tokenize("M"), Tokenize("")},
                                       {Output::kMean, Output::kHidden}));
  EXPECT_THAT(outputs[0].at(Output::kMean).values,
              testing::ElementsAreArray(outputs[0].at(Output::kHidden).row(1)));
  EXPECT_THAT(outputs[1].at(Output::kMean).values, testing::Each(0));
}

TEST(BatchingTest, FillsEachBatchAndLetsALongSequenceRunAlone) {
  const std::vector<TokenIds> sequences = {TokenIds(4), TokenIds(6),
                                           TokenIds(1), TokenIds(25),
                                           TokenIds(1), TokenIds(9)};
  EXPECT_THAT(CutIntoBatches(sequences, 10), testing::ElementsAre(2, 1, 1, 2));
}

}  // namespace

}  // namespace esmark::internal
