#include "engine/checkpoint/checkpoint.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/checkpoint/pickle.h"
#include "engine/checkpoint/torch_file.h"
#include "engine/testing/family_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

using ::std::string_literals::operator""s;
using ::testing::ElementsAre;

constexpr char kPickle[] = "pytorch_model.bin";

// A file in the old format, whose object is `pickle`.
std::string Legacy(std::string_view pickle, std::string_view storages = "].") {
  return absl::StrCat(
      "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.N.N.", pickle,
      storages);
}

// {"x": a vector of `size` with `stride` from `offset`}, in a storage of 4
// floats.
std::string WithView(char offset, char size, char stride) {
  return Legacy(
      "}U\1xctorch._utils\n_rebuild_tensor_v2\n((U\7storagectorch\nFloatStorage\nU\1kU\3cpuK\4NtQK"s +
          offset + "K" + size + "\x85K" + stride + "\x85\x89}tRs.",
      "]U\1ka.\4\0\0\0\0\0\0\0"s + std::string(16, 'f'));
}

// https://github.com/pytorch/pytorch/issues/100741
TEST(CheckpointTest, ReadsAStateDictInWhichTiedTensorsShareTheirBytes) {
  const Checkpoint checkpoint =
      Must(Checkpoint::Open(FamilyModel("esm1v").path()));
  const TensorView& table =
      checkpoint.tensors().at("esm.embeddings.word_embeddings.weight").view;
  EXPECT_EQ(table.dtype, "F16");
  EXPECT_THAT(table.shape, ElementsAre(33, 16));
  EXPECT_TRUE(
      table.bytes.data() ==
      checkpoint.tensors().at("lm_head.decoder.weight").view.bytes.data());
}

TEST(CheckpointTest, NamesWhatAPickleWouldRunAndRunsNothing) {
  const TempFolder folder = Must(TempFolder::Create());
  const std::string command = "touch " + (folder.path() / "ran").string();
  EXPECT_THAT(ParseTorchFile(Legacy("cos\nsystem\nU"s +
                                    static_cast<char>(command.size()) +
                                    command + "\x85R.")),
              IsBadInput("os.system"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  EXPECT_THAT(ParseTorchFile(Legacy("U\2osU\6system\x93.")),
              IsBadInput("instruction 0x93"));
  EXPECT_THAT(ParseTorchFile(Legacy("cargparse\nNamespace\n)\x81.")),
              IsBadInput("fair-esm"));
  EXPECT_THAT(ParseTorchFile(Legacy("}U\5model}s.")), IsBadInput("state_dict"));
}

TEST(CheckpointTest, AViewStaysWithinItsStorage) {
  EXPECT_EQ(Must(ParseTorchFile(WithView(1, 2, 2))).at("x").bytes.size(), 12);
  EXPECT_THAT(ParseTorchFile(WithView(2, 2, 2)),
              IsBadInput("larger than its storage"));
  EXPECT_THAT(ParseTorchFile(WithView(9, 1, 1)),
              IsBadInput("larger than its storage"));
  EXPECT_THAT(ParseTorchFile(WithView(0, 100, 0)),
              IsBadInput("larger than its storage"));
}

TEST(CheckpointTest, InflatesNothing) {
  std::string file = FamilyModel("esm1v").Read(kPickle);
  file[file.rfind("PK\1\2") + 10] = 8;  // The method of the last record.
  EXPECT_THAT(ParseTorchFile(file), IsBadInput("compressed"));
}

TEST(CheckpointTest, SurvivesDeepCyclicAndEndlessPickles) {
  EXPECT_THAT(ParseTorchFile(Legacy("N" + std::string(500'000, '\x85') + ".")),
              IsBadInput("no dictionary"));
  EXPECT_THAT(ParseTorchFile(Legacy("}q\1U\1xh\1s.")), IsBadInput("no tensor"));
  EXPECT_THAT(ParseTorchFile(Legacy(std::string(kMaxPickleSteps + 1, '('))),
              IsBadInput("instructions"));
}

TEST(CheckpointTest, ADamagedPickleIsRefusedOrStaysWithinItsFile) {
  std::mt19937 random(1);
  for (const char* name : {"esm1v", "bart-classifier"}) {
    const std::string sound = FamilyModel(name).Read(kPickle);
    int refused = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::string file = sound;
      if (trial % 10 == 0) file.resize(1 + random() % (file.size() - 1));
      // The file's structure is at its two ends, and the weights are in the
      // middle.
      const size_t place = random() % std::min<size_t>(file.size(), 4000);
      file[trial % 3 == 0 ? file.size() - 1 - place : place] =
          static_cast<char>(random());
      const absl::StatusOr<TensorViews> views = ParseTorchFile(file);
      if (!views.ok()) {
        ASSERT_THAT(views, IsBadInput(""));
        ++refused;
        continue;
      }
      ASSERT_NE(trial % 10, 0) << "a truncated file was accepted";
      for (const auto& [tensor, view] : *views) {
        ASSERT_TRUE(view.bytes.empty() ||
                    (view.bytes.data() >= file.data() &&
                     view.bytes.data() + view.bytes.size() <=
                         file.data() + file.size()));
      }
    }
    EXPECT_GT(refused, 500);
  }
}

// https://github.com/sacdallago/bio_embeddings/issues/204
TEST(CheckpointTest, SaysWhatWasSavedInPlaceOfTheWeights) {
  for (const auto& [name, file] :
       {std::pair("bart", "model.safetensors"), {"esm1v", kPickle}}) {
    const FamilyModel model(name);
    model.Write(file, "\n<!DOCTYPE html><html>");
    EXPECT_THAT(Checkpoint::Open(model.path()), IsBadInput("an HTML page"));
    model.Write(file,
                "version https://git-lfs.github.com/spec/v1\noid sha256:0\n");
    EXPECT_THAT(Checkpoint::Open(model.path()), IsBadInput("LFS pointer"));
    std::filesystem::remove(model.path() / file);
    EXPECT_THAT(Checkpoint::Open(model.path()), IsBadInput("has no weights"));
  }
}

TEST(CheckpointTest, AnIndexAndItsShardsMustAgree) {
  const FamilyModel model("esm1b");
  const std::string name = "pytorch_model.bin.index.json";
  const std::string index = model.Read(name);
  const auto open_with = [&](std::string_view from, std::string_view to) {
    model.Write(name, absl::StrReplaceAll(index, {{from, to}}));
    return Checkpoint::Open(model.path());
  };
  EXPECT_THAT(open_with("\"lm_head.bias\"", "\"lm_head.dense.bias\""),
              IsBadInput("has tensor lm_head.bias"));
  EXPECT_THAT(open_with("00002-of", "00003-of"), IsBadInput("cannot read"));
  EXPECT_THAT(open_with("\"pytorch_model", "\"../pytorch_model"),
              IsBadInput("in this folder"));
  EXPECT_THAT(open_with("\"pytorch_model", "\"/pytorch_model"),
              IsBadInput("in this folder"));
  EXPECT_THAT(open_with("weight_map", "weights"), IsBadInput("weight_map"));
}

}  // namespace
}  // namespace esmark::internal
