// LoRA adapters. The expected logits are those of peft, without merging.

#include <cmath>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_matchers.h"
#include "absl/strings/str_replace.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/engine.h"
#include "engine/predict.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

constexpr char kAdaptedProtein[] = "MKTAYIAKQR<mask>ISFVKSH";

class AdapterTest : public testing::Test {
 protected:
  AdapterTest() {
    std::filesystem::copy("data/adapters", root_.path(),
                          std::filesystem::copy_options::recursive);
  }

  std::string Path(const std::string& name) const {
    return root_.path() / name;
  }

  void Edit(const std::string& name, std::string_view from,
            std::string_view to) const {
    const std::string text = Must(ReadFile("data/adapters/" + name));
    ASSERT_THAT(text, testing::HasSubstr(from));
    ABSL_ASSERT_OK(WriteFileAtomically(
        Path(name), absl::StrReplaceAll(text, {{from, to}})));
  }

  Array Logits(const std::string& model,
               const EngineOptions& options = {}) const {
    const Engine engine = Must(Engine::Load(Path(model), options));
    return Must(engine.Run({Tokenize(kAdaptedProtein)}, {Output::kLogits}))
        .at(0)
        .at(Output::kLogits);
  }

  const TempFolder root_ = Must(TempFolder::Create());
  const Arrays expected_ = Must(ReadArrays("data/adapters/logits.safetensors"));
};

TEST_F(AdapterTest, EveryKindMatchesPeft) {
  ASSERT_EQ(expected_.size(), 6);
  for (const auto& [name, logits] : expected_) {
    EXPECT_LT(WorstError(Logits(name), logits), 1e-5) << name;
    EXPECT_EQ(Logits("base", {.stream_weights = true, .adapter = Path(name)}),
              Logits(name))
        << name;
  }
  EXPECT_GT(WorstError(Logits("base"), expected_.at("plain")), 0.01);
}

TEST_F(AdapterTest, OneBesideTheModelIsApplied) {
  std::filesystem::copy(Path("plain"), Path("base"));
  EXPECT_LT(WorstError(Logits("base"), expected_.at("plain")), 1e-5);
  EXPECT_THAT(Engine::Load(Path("base"), {.adapter = Path("dora")}),
              IsBadInput("has an adapter of its own"));
}

TEST_F(AdapterTest, WhatCannotBeMergedIsRefusedByName) {
  for (const auto& [from, to] :
       {std::pair(R"("peft_type": "LORA")", R"("peft_type": "IA3")"),
        {R"("init_lora_weights": true)", R"("init_lora_weights": "pissa")"},
        {R"("layer_replication": null)", R"("layer_replication": [[0, 1]])"},
        {R"("alpha_pattern": {})", R"("alpha_pattern": {"(": 1})"},
        {R"("r": 2)", R"("future_config": {"a": 1})"}}) {
    Edit("plain/adapter_config.json", from, to);
    const std::string_view field = std::string_view(to).substr(1);
    EXPECT_THAT(Engine::Load(Path("plain")),
                IsBadInput(std::string(field.substr(0, field.find('"')))));
  }
  Edit("dora/adapter_config.json", R"("use_dora": true)",
       R"("use_dora": false)");
  EXPECT_THAT(Engine::Load(Path("dora")), IsBadInput("lora_magnitude_vector"));
  EXPECT_THAT(Engine::Load(TinyModel().Save(), {.adapter = Path("rslora")}),
              IsBadInput("is it the adapter's base?"));
}

// A matcher that backtracks would never finish.
TEST_F(AdapterTest, APatternThatMatchesNothingChangesNothing) {
  const Array before = Logits("plain");
  Edit("plain/adapter_config.json", R"("alpha_pattern": {})",
       R"("alpha_pattern": {"((.*)*)*!": 99})");
  EXPECT_EQ(Logits("plain"), before);
}

TEST_F(AdapterTest, PredictionsFollowTheProblemType) {
  const std::vector<float>& logits = expected_.at("sequence").values;
  const auto first_value = [&](const std::string& problem) {
    EXPECT_TRUE(WriteFileAtomically(Path("sequence/config.json"),
                                    R"({"problem_type": )" + problem + "}")
                    .ok());
    return Must(Predict(Must(Engine::Load(Path("sequence"))), kAdaptedProtein))
        .values.at(0);
  };
  EXPECT_NEAR(first_value("null"),
              1 / (1 + std::exp(logits[1] - logits[0]) +
                   std::exp(logits[2] - logits[0])),
              1e-5);
  EXPECT_NEAR(first_value(R"("multi_label_classification")"),
              1 / (1 + std::exp(-logits[0])), 1e-5);
  EXPECT_NEAR(first_value(R"("regression")"), logits[0], 1e-5);
  EXPECT_THAT(Must(Predict(Must(Engine::Load(Path("token"))), "MKTA")).shape,
              testing::ElementsAre(4, 3));
  EXPECT_THAT(Predict(Must(Engine::Load(Path("plain"))), "MKTA"),
              IsBadInput("fine-tuned"));
}

}  // namespace

}  // namespace esmark::internal
