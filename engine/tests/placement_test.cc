// Device maps and gating, on the devices of the example plug-in.

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/text/json.h"
#include "engine/device/device.h"
#include "engine/models/model_classes.h"
#include "engine/testing/family_model.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::absl::StatusCode;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class PlacementTest : public testing::Test {
 protected:
  void SetUp() override {
    ABSL_ASSERT_OK(LoadPlugin("engine/device/sim_plugin.so"));
  }

  absl::StatusOr<Engine> Load(const std::string& map,
                              const std::string& max_memory = "") {
    return Engine::Load(folder_, {.device_map = map, .max_memory = max_memory});
  }

  std::vector<std::string> DevicesOf(const std::string& map,
                                     const std::string& max_memory = "") {
    return Must(Load(map, max_memory)).report().devices;
  }

  // A layer has 44,228 bytes.
  const TinyModel model_ = TinyModel(36, 3, 77, /*layers=*/11);
  const std::string folder_ = model_.Save();
};

// https://github.com/huggingface/accelerate/pull/1319
TEST_F(PlacementTest, TheLongestWholeComponentPrefixWins) {
  Engine engine = Must(
      Load(R"({"esm.encoder.layer": 2, "esm.encoder.layer.1": 1, "": "cpu"})"));
  const auto device = [&](const char* layer) {
    return ReportOn(engine, absl::StrCat("esm.encoder.layer.", layer,
                                         ".output.dense.weight"))
        .device;
  };
  EXPECT_EQ(device("1"), "sim:1");
  EXPECT_EQ(device("10"), "sim:2");
  EXPECT_EQ(ReportOn(engine, "lm_head.bias").device, "cpu");
  EXPECT_LT(WorstError(LogitsOf(engine), LogitsOf(folder_)), 1e-5);
}

TEST_F(PlacementTest, DevicesAreCanonicalAndInFirstSeenOrder) {
  EXPECT_THAT(
      DevicesOf(
          R"({"lm_head": 3, "esm.embeddings": "SIM:3", "esm.encoder": "sim", "esm.encoder.layer.2": "0", "esm.encoder.layer.3": "cpu:0"})"),
      ElementsAre("sim:3", "sim:0", "cpu"));
  EXPECT_THAT(DevicesOf("1"), ElementsAre("sim:1"));
}

// https://github.com/huggingface/accelerate/pull/1321
TEST_F(PlacementTest, AnEntryForEachOf570TensorsTakes570Reads) {
  const TinyModel model = TinyModel::WithTensors(570);
  Json map;
  for (const auto& [name, tensor] : model.tensors)
    map[name] = name.starts_with("esm.encoder.layer.2") ? "sim:1" : "sim:0";
  ASSERT_EQ(map.size(), 570);
  EXPECT_EQ(Must(Engine::Load(model.Save(), {.device_map = DumpJson(map)}))
                .report()
                .tensor_reads,
            570);
}

TEST_F(PlacementTest, TakesAMapAsAccelerateWritesItFromAFileAsUsersSaveIt) {
  const std::string path = model_.folder.path() / "map.json";
  ABSL_ASSERT_OK(WriteFileAtomically(
      path,
      "\xef\xbb\xbf{\r\n\"esm.embeddings\": 0, \"lm_head.decoder\": 0, "
      "\"esm.encoder\": 1,\r\n"
      "\"esm.contact_head\": 1, \"lm_head.bias\": 1, \"lm_head.dense\": 1, "
      "\"lm_head.layer_norm\": 1}\r\n"));
  const Engine engine = Must(Load(path));
  EXPECT_EQ(ReportOn(engine, "lm_head.decoder.weight").device, "sim:1");
  EXPECT_THAT(engine.report().warnings,
              ElementsAre(HasSubstr("esm.contact_head")));
}

TEST_F(PlacementTest, AKeyForTheSharedTablePlacesWhatNoOtherKeyDoes) {
  const Engine engine = Must(Engine::Load(
      FamilyModel("t5").path(),
      {.device_map = R"({"shared": 0, "lm_head": 1, "": "cpu"})"}));
  EXPECT_EQ(ReportOn(engine, "shared.weight").device, "sim:0");
  EXPECT_EQ(ReportOn(engine, "decoder.embed_tokens.weight").device, "sim:0");
  EXPECT_EQ(ReportOn(engine, "lm_head.weight").device, "sim:1");
}

TEST_F(PlacementTest, WarnsOfWhatItWasAskedForAndDidNotDo) {
  const FamilyModel t5("t5");
  const auto warnings = [&](const EngineOptions& options) {
    return Must(Engine::Load(t5.path(), options)).report().warnings;
  };
  EXPECT_THAT(warnings({.device_map = "sequential", .model_parallel = true}),
              ElementsAre(HasSubstr("not split")));
  EXPECT_THAT(
      warnings(
          {.device_map =
               R"({"shared": 2, "encoder": 0, "decoder": 1, "lm_head": 1})"}),
      ElementsAre(HasSubstr("shared.weight is not on sim:2")));
}

TEST_F(PlacementTest, NamesWhatIsWrongWithAMap) {
  EXPECT_THAT(Load(R"({"esm": 0})"), IsBadInput("does not cover lm_head."));
  EXPECT_THAT(Load(R"({"": 0, "lm_head": "disk"})"),
              IsBadInput("\"disk\" is not supported"));
  EXPECT_THAT(Load(R"({"": 0, "": 1})"), IsBadInput("two devices"));
  EXPECT_THAT(Load(R"({"": 0, "lm_head.dense": 1})"), IsBadInput("one block"));
  EXPECT_THAT(Load("{'': 0}"), IsBadInput("double quotes"));
  EXPECT_THAT(Load("absent.json"), IsBadInput("absent.json"));
  for (const char* map :
       {"-1", "sim:256", "sim:", R"({"": 1.5})", R"({"": null})", "balance"}) {
    EXPECT_THAT(Load(map), IsBadInput("unknown device")) << map;
  }
  EXPECT_THAT(Load("sim:4"),
              FailsWith(StatusCode::kUnavailable, "this machine has 4"));
  EXPECT_THAT(Load("cpu", "1GB"),
              IsBadInput("EngineOptions::max_memory needs"));
  EXPECT_THAT(Load("auto", "0=8Gb"), IsBadInput("bits"));
  EXPECT_THAT(Load("auto", "0=1GB,sim:0=2GB"), IsBadInput("twice"));
  EXPECT_THAT(Load("auto", "0=100KB,disk=1TB"), IsBadInput("\"disk\""));
  EXPECT_THAT(Load("auto", "0=100KB"),
              IsBadInput("no room for esm.encoder.layer.2 "));
}

TEST_F(PlacementTest, AutomaticMapsKeepToTheirLimits) {
  EXPECT_THAT(DevicesOf("balanced"),
              ElementsAre("sim:0", "sim:1", "sim:2", "sim:3"));
  EXPECT_THAT(DevicesOf("sequential"), ElementsAre("sim:0"));
  EXPECT_THAT(DevicesOf("Sequential", "0.3 MB"), ElementsAre("sim:0", "sim:1"));
  EXPECT_THAT(DevicesOf("auto", "cpu=1GiB, 3=1GiB, 1=1GiB"),
              ElementsAre("sim:1", "sim:3"));
  EXPECT_THAT(DevicesOf("auto", R"({"2": 100000, "cpu": "1GB"})"),
              ElementsAre("sim:2", "cpu"));
}

TEST_F(PlacementTest, EveryClassIsSplitOrRefusedAsItDeclares) {
  for (const ModelClass& declared : ModelClasses()) {
    int checkpoints = 0;
    for (const std::string& name : FamilyModel::Names()) {
      const FamilyModel model(name);
      if (Must(PlanModel(model.Read("config.json"))).description.architecture !=
          declared.name)
        continue;
      SCOPED_TRACE(name);
      ++checkpoints;
      const Array on_one = LogitsOf(model.path(), {.device = "sim:2"});
      EXPECT_LT(WorstError(on_one, LogitsOf(model.path())), 1e-5);
      if (declared.parallelizable) {
        Engine split =
            Must(Engine::Load(model.path(), {.model_parallel = true}));
        EXPECT_GT(split.report().devices.size(), 1);
        EXPECT_EQ(LogitsOf(split), on_one);
        continue;
      }
      // Without any weights, the refusal cannot have come from reading them.
      for (const char* file : {"model.safetensors", "pytorch_model.bin"})
        model.Write(file, "");
      for (const EngineOptions& options : std::vector<EngineOptions>{
               {.model_parallel = true},
               {.device_map = "auto"},
               {.device_map = R"({"": 0, "x": "cuda:7"})"}}) {
        EXPECT_THAT(Engine::Load(model.path(), options),
                    AllOf(IsBadInput(absl::StrCat(declared.name,
                                                  " is not parallelizable")),
                          IsBadInput("T5ForConditionalGeneration")));
      }
    }
    EXPECT_GT(checkpoints, 0) << declared.name << " has no checkpoint to test";
  }
}

TEST(ModelClassTest, IsNotParallelizableUnlessItSaysSo) {
  EXPECT_FALSE(ModelClass().parallelizable);
}

}  // namespace
}  // namespace esmark::internal
