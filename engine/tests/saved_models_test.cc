// Checkpoints in the forms in which people really save them.

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/sha256.h"
#include "base/testing.h"
#include "engine/embed.h"
#include "engine/engine.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

TEST(RewrittenTest, ATruncatedCheckpointIsAnErrorAndNoCrash) {
  const TinyModel model;
  const Engine engine =
      Must(Engine::Load(model.Save(), {.stream_weights = true}));
  ABSL_EXPECT_OK(Embed(engine, "MKT"));
  std::filesystem::resize_file(model.folder.path() / "model.safetensors", 0);
  EXPECT_THAT(Embed(engine, "MKT"), IsBadInput("was written to"));
}

TEST(RewrittenTest, AReplacedCheckpointKeepsItsVectorsAndItsHash) {
  TinyModel model;
  const Engine engine = Must(Engine::Load(
      model.Save(), {.stream_weights = true, .hash_weights = true}));
  const std::string sha256 =
      Sha256(Must(ReadFile(model.folder.path() / "model.safetensors")));
  const Array before = Must(Embed(engine, "MKT")).vectors;
  model.tensors["esm.encoder.emb_layer_norm_after.bias"].values[0] += 1;
  model.Save();
  EXPECT_EQ(Must(Embed(engine, "MKT")).vectors, before);
  EXPECT_EQ(engine.report().weights_sha256, sha256);
}

// Renames each tensor, and drops those that get no name.
void Rename(TinyModel& model,
            const std::function<std::string(const std::string&)>& name_of) {
  for (auto& [name, tensor] : std::exchange(model.tensors, {})) {
    if (!name_of(name).empty())
      model.tensors[name_of(name)] = std::move(tensor);
  }
}

absl::StatusOr<Array> VectorOf(const TinyModel& model,
                               const EngineOptions& options = {}) {
  ABSL_ASSIGN_OR_RETURN(const Engine engine,
                        Engine::Load(model.Save(), options));
  ABSL_ASSIGN_OR_RETURN(const Embedding embedding, Embed(engine, "MKTAYIAK"));
  return embedding.vectors;
}

class SavedModelTest : public testing::Test {
 protected:
  void SetClass(const std::string& fields) {
    model_.config.insert(model_.config.rfind('}'), ", " + fields);
  }

  TinyModel model_;
  const Array plain_ = Must(VectorOf(model_));
};

TEST_F(SavedModelTest, AWrappersPrefixIsUnderstoodUnlessThereAreSeveral) {
  const Arrays tensors = model_.tensors;
  Rename(model_,
         [](const std::string& name) { return "module.model." + name; });
  EXPECT_EQ(Must(VectorOf(model_)), plain_);
  for (const auto& [name, tensor] : tensors)
    model_.tensors["ema." + name] = tensor;
  EXPECT_THAT(VectorOf(model_),
              IsBadInput("under the prefixes ema., module.model."));
}

TEST_F(SavedModelTest, ABareBodyEmbedsAndRefusesLogits) {
  Rename(model_, [](const std::string& name) {
    return name.starts_with("esm.") ? name.substr(4) : "";
  });
  EXPECT_EQ(Must(VectorOf(model_, {.load_head = false})), plain_);
  EXPECT_THAT(std::string(VectorOf(model_).status().message()),
              testing::EndsWith("it is missing"));
  SetClass(R"("architectures": ["EsmModel"], "model_type": "fast_esm")");
  EXPECT_EQ(Must(VectorOf(
                model_,
                {.device_map = R"({"embeddings": "cpu", "encoder": "cpu"})"})),
            plain_);
  EXPECT_THAT(Must(Engine::Load(model_.Save())).LogitsAt({Tokenize("MK")}, {1}),
              IsBadInput("a body without a head"));
}

TEST_F(SavedModelTest, ATensorThatWouldChangeTheOutputIsRefusedByName) {
  model_.tensors["esm.pooler.dense.bias"] =
      model_.tensors["esm.embeddings.position_ids"] = Array({1});
  EXPECT_EQ(Must(VectorOf(model_)), plain_);
  for (const std::string name :
       {"esm.encoder.layer.1.attention.self.key.ia3_l", "esm.embeddings.prompt",
        "lm_head.scale",
        "esm.encoder.layer.0.attention.self.query.lora_A.weight"}) {
    model_.tensors[name] = Array({1});
    EXPECT_THAT(VectorOf(model_), IsBadInput(name));
    model_.tensors.erase(name);
  }
}

TEST_F(SavedModelTest, AnotherVocabularyOrADenseModuleIsNotIgnored) {
  std::ofstream(model_.folder.path() / "vocab.txt") << "<cls>\n<pad>\nA\n";
  EXPECT_THAT(Must(Engine::Load(model_.Save())).report().warnings,
              testing::ElementsAre(testing::HasSubstr("vocab.txt")));
  EXPECT_FALSE(VectorOf(model_).ok());
  std::ofstream(model_.folder.path() / "modules.json")
      << R"([{"type": "sentence_transformers.models.Dense"}])";
  EXPECT_THAT(VectorOf(model_), IsBadInput("modules.json adds a Dense layer"));
}

}  // namespace

}  // namespace esmark::internal
