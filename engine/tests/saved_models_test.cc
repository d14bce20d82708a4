// Checkpoints in the forms in which people really save them.

#include <filesystem>
#include <string>

#include "base/sha256.h"
#include "base/testing.h"
#include "engine/embed.h"
#include "engine/engine.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark {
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

}  // namespace

}  // namespace esmark
