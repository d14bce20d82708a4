// Tests where each tensor is loaded from. The conformance cases compare the
// outputs with those of transformers.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "engine/kernels/cpu/backend.h"
#include "engine/testing/family_model.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using enum LoadReport::Origin;

MATCHER(IsFinite, "") { return std::isfinite(arg); }

TEST(LoadingTest, AFullLoadSeedsNothingAndDoesNotDependOnTheSeed) {
  ASSERT_FALSE(FamilyModel::Names().empty());
  for (const std::string& name : FamilyModel::Names()) {
    const FamilyModel model(name);
    for (const char* backend : {"fast", "reference"}) {
      Engine engine = Must(
          Engine::Load(model.path(), {.backend = backend, .init_missing = 1}));
      EXPECT_EQ(std::ranges::count(engine.report().tensors, kSeeded,
                                   &LoadReport::Tensor::origin),
                0)
          << name;
      EXPECT_THAT(LogitsOf(engine).values, Each(IsFinite())) << name;
      EXPECT_EQ(LogitsOf(engine), LogitsOf(model.path(), {.backend = backend}))
          << name;
    }
  }
}

// https://github.com/huggingface/transformers/issues/35437 and /46002
TEST(LoadingTest, ANewHeadIsAnErrorOrElseSeededAlone) {
  const TinyModel body;
  EngineOptions options = {.architecture = "EsmForSequenceClassification",
                           .labels = 5};
  EXPECT_THAT(Engine::Load(body.Save(), options),
              IsBadInput("classifier.dense.weight: it is missing"));
  options.init_missing = 7;
  const Engine engine = Must(Engine::Load(body.Save(), options));
  for (const LoadReport::Tensor& tensor : engine.report().tensors) {
    EXPECT_EQ(tensor.origin == kSeeded, tensor.name.starts_with("classifier."))
        << tensor.name;
  }
  const Array logits = LogitsOf(body.Save(), options);
  EXPECT_THAT(logits.shape, ElementsAre(1, 5));
  EXPECT_EQ(LogitsOf(body.Save(), options), logits);
  for (const char* backend : {"fast", "reference"}) {
    options.backend = backend;
    options.precision = Precision::kFp16;
    EXPECT_LT(WorstError(LogitsOf(body.Save(), options), logits), 0.02);
  }
  options.init_missing = 8;
  EXPECT_GT(WorstError(LogitsOf(body.Save(), options), logits), 0.2);
}

TEST(LoadingTest, SeededWeightsHaveTheSpreadThatTransformersGives) {
  // With these, every hidden vector is (1, 0, ...), and logits are a column of
  // weights.
  TinyModel model;
  model.tensors["esm.encoder.emb_layer_norm_after.weight"] = Array({36});
  (model.tensors["esm.encoder.emb_layer_norm_after.bias"] = Array({36}))
      .values[0] = 1;
  const Array logits =
      LogitsOf(model.Save(), {.init_missing = 1,
                              .architecture = "EsmForTokenClassification",
                              .labels = 4000});
  double squares = 0;
  for (const double weight : logits.row(0)) squares += weight * weight;
  EXPECT_NEAR(std::sqrt(squares / 4000), 0.02, 0.001);
}

TEST(LoadingTest, StreamedWeightsGiveTheSameBitsInEveryPass) {
  for (const std::string& name : FamilyModel::Names()) {
    const FamilyModel model(name);
    for (const Precision precision : {Precision::kFp32, Precision::kBf16}) {
      Engine kept = Must(Engine::Load(model.path(), {.precision = precision}));
      Engine streamed = Must(Engine::Load(
          model.path(), {.precision = precision, .stream_weights = true}));
      EXPECT_EQ(streamed.report().tensor_reads, 0) << name;
      for (int pass = 0; pass < 2; ++pass)
        EXPECT_EQ(LogitsOf(streamed), LogitsOf(kept)) << name;
    }
  }
}

TEST(LoadingTest, TheFastBackendRefusesWhatItDoesNotImplement) {
  const auto load_onto_fast = [](const std::string& family) {
    return Engine::LoadOnto(
        cpu::NewBackend(cpu::AvailableIsas().front(), cpu::Format::kFp32, 1),
        FamilyModel(family).path());
  };
  constexpr auto kUnimplemented = absl::StatusCode::kUnimplemented;
  EXPECT_THAT(load_onto_fast("t5"), FailsWith(kUnimplemented, "RMSNorm"));
  EXPECT_THAT(load_onto_fast("bart"),
              FailsWith(kUnimplemented, "the fast backend does not implement"));
  ABSL_EXPECT_OK(load_onto_fast("esm1b").status());
}

// https://github.com/huggingface/transformers/issues/48892
TEST(LoadingTest, MariansTableIsComputedByItsFormula) {
  const FamilyModel model("marian");
  const std::string name = "model.encoder.embed_positions.weight";
  EXPECT_EQ(ReportOn(Must(Engine::Load(model.path())), name).origin, kComputed);
  const Array computed = LogitsOf(model.path());
  model.EditTensors([&](Arrays& tensors) {
    Array& table = tensors[name] = Array({64, 16});
    for (int position = 0; position < 64; ++position) {
      for (int i = 0; i < 8; ++i) {
        const double angle = position / std::pow(1e4, i / 8.0);
        table.row(position)[i] = static_cast<float>(std::sin(angle));
        table.row(position)[8 + i] = static_cast<float>(std::cos(angle));
      }
    }
  });
  EXPECT_EQ(ReportOn(Must(Engine::Load(model.path())), name).origin, kFile);
  EXPECT_LT(WorstError(LogitsOf(model.path()), computed), 1e-6);
}

// https://github.com/huggingface/transformers/issues/29554
TEST(LoadingTest, OnlyANormsGammaIsItsWeight) {
  TinyModel model;
  const std::string layer = "esm.encoder.layer.0.";
  model.tensors[layer + "LayerNorm.gamma"] =
      model.tensors.extract(layer + "LayerNorm.weight").mapped();
  EXPECT_EQ(
      ReportOn(Must(Engine::Load(model.Save())), layer + "LayerNorm.weight")
          .source,
      layer + "LayerNorm.gamma");
  model.tensors[layer + "output.dense.gamma"] =
      model.tensors.extract(layer + "output.dense.weight").mapped();
  EXPECT_THAT(Engine::Load(model.Save()),
              IsBadInput("output.dense.weight: it is missing"));
}

// https://github.com/huggingface/transformers/pull/36572
TEST(LoadingTest, AnyAliasServesAllAndIsReadOnce) {
  const FamilyModel original("bart");
  for (const std::string alias : {"model.shared", "model.encoder.embed_tokens",
                                  "model.decoder.embed_tokens", "lm_head"}) {
    const FamilyModel model("bart");
    size_t stored = 0;
    model.EditTensors([&](Arrays& tensors) {
      tensors[alias + ".weight"] =
          tensors.extract("model.shared.weight").mapped();
      stored = tensors.size();
    });
    Engine engine = Must(Engine::Load(model.path()));
    EXPECT_EQ(LogitsOf(engine), LogitsOf(original.path())) << alias;
    EXPECT_EQ(engine.report().tensor_reads, stored);
    EXPECT_EQ(std::ranges::count(engine.report().tensors, kTied,
                                 &LoadReport::Tensor::origin),
              3);
  }
}

// https://github.com/huggingface/transformers/issues/48154
TEST(LoadingTest, AnUntiedHeadIsNotTakenForTheEmbeddings) {
  const FamilyModel model("t5-v1.1");
  const Array expected = LogitsOf(model.path());
  model.EditTensors([](Arrays& tensors) {
    tensors["decoder.embed_tokens.weight"] =
        tensors.extract("shared.weight").mapped();
  });
  EXPECT_EQ(LogitsOf(model.path()), expected);
}

// https://github.com/ggml-org/llama.cpp/issues/9028
TEST(LoadingTest, AnIndexMayListWhatItsShardsLackOnlyIfThatIsTied) {
  const FamilyModel model("t5");
  const Array expected = LogitsOf(model.path());
  const std::string file = "model.safetensors.index.json";
  const std::string index = model.Read(file);
  const auto list = [&](const std::string& name) {
    const std::string entry =
        "\"" + name + R"(": "model-00002-of-00003.safetensors", "shared.)";
    model.Write(file, absl::StrReplaceAll(index, {{"\"shared.", entry}}));
  };
  for (const char* tied : {"encoder.embed_tokens.weight", "lm_head.weight"}) {
    list(tied);
    EXPECT_EQ(LogitsOf(model.path()), expected) << tied;
  }
  list("other.weight");
  EXPECT_THAT(Engine::Load(model.path(), {.init_missing = 1}),
              IsBadInput("00003.safetensors lacks tensor other.weight"));
}

TEST(LoadingTest, AnIndexMayListEitherOfTwoTiedTensors) {
  const std::array<std::string, 2> tied = {"lm_head.weight",
                                           "model.decoder.embed_tokens.weight"};
  for (const std::string& kept : tied) {
    const FamilyModel model("marian-two-vocabularies");
    const Array expected = LogitsOf(model.path());
    std::string entries = "\"" + tied[0] + R"(": "shard.safetensors")";
    model.EditTensors([&](Arrays& tensors) {
      for (const auto& [name, tensor] : tensors)
        entries += ", \"" + name + R"(": "shard.safetensors")";
      auto table = tensors.extract(tied[1]);
      table.key() = kept;
      tensors.insert(std::move(table));
    });
    std::filesystem::rename(model.path() / "model.safetensors",
                            model.path() / "shard.safetensors");
    model.Write("model.safetensors.index.json",
                R"({"weight_map": {)" + entries + "}}");
    EXPECT_EQ(LogitsOf(model.path()), expected) << kept;
  }
}

TEST(LoadingTest, TiedTensorsThatAreAllMissingAreSeededOnce) {
  const FamilyModel model("bart");
  model.EditTensors(
      [](Arrays& tensors) { tensors.erase("model.shared.weight"); });
  const Engine engine = Must(Engine::Load(model.path(), {.init_missing = 1}));
  EXPECT_EQ(ReportOn(engine, "model.encoder.embed_tokens.weight").origin,
            kSeeded);
  EXPECT_EQ(ReportOn(engine, "lm_head.weight").source,
            "model.encoder.embed_tokens.weight");
}

TEST(LoadingTest, AcceptsTheNamesOfAModelWithoutAHead) {
  const FamilyModel model("bart");
  const Array expected = LogitsOf(model.path());
  model.EditTensors([](Arrays& tensors) {
    for (auto& [name, tensor] : std::exchange(tensors, {}))
      tensors[std::string(absl::StripPrefix(name, "model."))] = tensor;
  });
  EXPECT_EQ(LogitsOf(model.path()), expected);
}

// https://github.com/mudler/vllm.cpp/issues/2558
TEST(LoadingTest, DataAtAnyAddressGivesTheSameBits) {
  for (const char* name : {"bart", "mbart", "esm-sequence-classifier"}) {
    const FamilyModel model(name);
    const Array expected = LogitsOf(model.path());
    std::string file = model.Read("model.safetensors");
    for (int shift = 1; shift < 4; ++shift) {
      file.insert(8, " ");
      ++file[0];  // The header's length is a multiple of 8, so nothing carries.
      model.Write("model.safetensors", file);
      EXPECT_EQ(LogitsOf(model.path()), expected) << name << " + " << shift;
    }
  }
}

TEST(LoadingTest, RefusesInputsThatAModelCannotTakeAndStaysUsable) {
  Engine esm = Must(Engine::Load(FamilyModel("esm1b").path()));
  EXPECT_THAT(esm.Run({TokenIds(65, 5)}, {Output::kMean}).status(),
              IsBadInput("65 tokens, not 1 to 64"));
  ABSL_EXPECT_OK(esm.Run({TokenIds(64, 5)}, {Output::kMean}).status());
  EXPECT_THAT(esm.RunWithDecoder({{0}}, {{0}}, {}).status(),
              IsBadInput("no decoder"));

  Engine t5 = Must(Engine::Load(FamilyModel("t5").path()));
  EXPECT_THAT(t5.Run({TokenIds(3, 5)}, {}).status(),
              IsBadInput("needs decoder ids"));
  EXPECT_THAT(
      t5.RunWithDecoder({TokenIds(1, 5)}, {TokenIds(1, 40)}, {}).status(),
      IsBadInput("decoder ids: id 40"));

  Engine bart = Must(Engine::Load(FamilyModel("bart-classifier").path()));
  EXPECT_THAT(bart.Run({{0, 5}}, {}).status(), IsBadInput("needs an eos"));
  EXPECT_TRUE(
      Must(bart.Run({{0, 5, 2}}, {Output::kLogits})) ==
      Must(bart.RunWithDecoder({{0, 5, 2}}, {{2, 0, 5}}, {Output::kLogits})));
}

}  // namespace
}  // namespace esmark::internal
