#include "engine/jobs/embed_job.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "engine/jobs/formats/file_formats.h"
#include "engine/jobs/formats/tensor_file.h"
#include "engine/jobs/merge_job.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::jobs {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::SizeIs;

class EmbedJobTest : public testing::TestWithParam<std::string> {
 protected:
  EmbedJobTest() {
    job_.model = model_.Save();
    job_.fastas = {folder_.path() / "in.fasta"};
    job_.out = Path("out");
    job_.notify = [this](std::string_view text) {
      notices_.emplace_back(text);
    };
  }

  std::filesystem::path Path(const std::string& stem) {
    return folder_.path() / (stem + GetParam());
  }

  absl::StatusOr<std::string> Run(std::string_view fasta) {
    std::ofstream(job_.fastas.front(), std::ios::binary) << fasta;
    return RunEmbedJob(job_);
  }

  // Returns each record's id and shape.
  static std::vector<std::string> Listing(const std::filesystem::path& path) {
    const TensorSet set = Must(OpenTensorFile(path));
    std::vector<std::string> lines(set.size);
    for (size_t i = 0; i < set.size; ++i)
      lines[i] = absl::StrCat(set.id(i), " ", FormatShape(set.shape(i)));
    return lines;
  }

  int64_t FileCount() {
    return std::distance(std::filesystem::directory_iterator(folder_.path()),
                         {});
  }

  const TinyModel model_;
  const TempFolder folder_ = Must(TempFolder::Create());
  EmbedJob job_;
  std::vector<std::string> notices_;
};

INSTANTIATE_TEST_SUITE_P(Formats, EmbedJobTest,
                         testing::Values(".safetensors", ".h5"));

TEST_P(EmbedJobTest, AnyIdSurvivesAndNoneBecomesAFile) {
  const std::vector<std::string> ids = {
      "\"q\\",  ".",   "50%",       "__metadata__", "a%2Fb",
      "a/1-20", "a:b", "sp|Q99966", "\u00e9",       "\xe9"};
  ASSERT_TRUE(
      Run(">" + absl::StrJoin(ids, " Cbp/p300\nMKT\n>") + "\nMKT").ok());
  const TensorSet set = Must(OpenTensorFile(job_.out));
  ASSERT_EQ(set.size, ids.size());
  for (size_t i = 0; i < ids.size(); ++i) EXPECT_EQ(set.id(i), ids[i]);
  EXPECT_EQ(FileCount(), 2);
}

TEST_P(EmbedJobTest, StoresWhatTheLibraryComputesOnceForEqualSequences) {
  job_.pool = EmbedOptions::Pool::kNone;
  job_.layers = "0-1,last";
  job_.logits = Path("logits");
  EXPECT_THAT(Must(Run(">c\nMKTAY\n>b\nAC\n>a\nmktay*")),
              HasSubstr("3 records (2 distinct)"));
  EXPECT_THAT(Listing(job_.out),
              ElementsAre("a [3, 5, 36]", "b [3, 2, 36]", "c [3, 5, 36]"));
  EXPECT_THAT(Listing(job_.logits),
              ElementsAre("a [5, 33]", "b [2, 33]", "c [5, 33]"));
  Engine engine = Must(Engine::Load(job_.model));
  const Embedding expected =
      Must(Embed(engine, "MKTAY",
                 {.pool = job_.pool, .layers = {0, 1, 2}, .logits = true}));
  const TensorSet set = Must(OpenTensorFile(job_.out));
  EXPECT_EQ(Must(set.bytes(0)), expected.vectors.bytes());
  EXPECT_EQ(Must(set.bytes(2)), expected.vectors.bytes());
  EXPECT_EQ(Must(Must(OpenTensorFile(job_.logits)).bytes(2)),
            expected.logits.bytes());
  EXPECT_THAT(set.metadata, testing::IsSupersetOf({Pair("esmark_format", "1"),
                                                   Pair("layers", "0,1,2"),
                                                   Pair("pool", "none")}));
}

TEST_P(EmbedJobTest, BadInputIsRefusedOrListed) {
  constexpr char kFasta[] = ">a\nMKT\n>j\nMJK\n>a\nAC\n>dna\nATGAGTATTCAACAT\n";
  EXPECT_THAT(Run(kFasta),
              IsBadInput("in.fasta: line 4, record j: unknown letter"));
  EXPECT_THAT(Run(">a\nMKT\n>a\nAC"),
              IsBadInput("line 3, record a: duplicate id; line 1"));
  EXPECT_EQ(FileCount(), 1);
  job_.skip_invalid = true;
  ASSERT_TRUE(Run(kFasta).ok());
  EXPECT_THAT(Listing(job_.out), ElementsAre("a [36]", "dna [36]"));
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("left out: line 4"),
                                    HasSubstr("dna looks like DNA"),
                                    HasSubstr("left out: line 5"),
                                    HasSubstr("--ids number")));
}

TEST_P(EmbedJobTest, NothingIsCutSilently) {
  const std::string fasta =
      ">fits\n" + std::string(1022, 'K') + "\n>long\n" + std::string(1023, 'K');
  job_.pool = EmbedOptions::Pool::kNone;
  for (const auto& [policy, last, notice] :
       {std::tuple(LongPolicy::kWhole, "long [1023, 36]", "will run whole"),
        {LongPolicy::kWindow, "long [1023, 36]", "in windows"},
        {LongPolicy::kTruncate, "long [1022, 36]", "truncated to 1022: line 3"},
        {LongPolicy::kSkip, "fits [1022, 36]", "left out: line 3"}}) {
    job_.long_policy = policy;
    notices_.clear();
    ASSERT_TRUE(Run(fasta).ok());
    EXPECT_EQ(Listing(job_.out).back(), last);
    EXPECT_THAT(notices_, ElementsAre(HasSubstr(notice)));
  }
}

// The small ESM-1b has positions for 62 residues, as the real one has for
// 1,022.
TEST_P(EmbedJobTest, ATableOfPositionsIsNeverOverrun) {
  job_.model = "data/families/esm1b";
  const std::string fits = ">fits\n" + std::string(62, 'K');
  const std::string fasta =
      fits + "\n>over\n" + std::string(63, 'K') + "\n>short\nMK";
  EXPECT_THAT(Run(fasta), IsBadInput("record over: it has 63 residues"));
  EXPECT_EQ(FileCount(), 1);
  EXPECT_TRUE(Run(fits).ok());
  job_.long_policy = LongPolicy::kWindow;
  ASSERT_TRUE(Run(fasta).ok());
  EXPECT_THAT(Listing(job_.out), SizeIs(3));
}

TEST_P(EmbedJobTest, MergedShardsAreTheWholeJobsFile) {
  constexpr char kFasta[] = ">a\nMKTAY\n>b\nAC\n>c\nMKTAY\n>d\nWWWWWWWWWW";
  ASSERT_TRUE(Run(kFasta).ok());
  std::vector<std::filesystem::path> parts;
  // One of them gets no protein.
  for (const int number : {2, 4, 1, 3}) {
    job_.shard = {number, 4};
    job_.out = parts.emplace_back(Path(absl::StrCat("part", number)));
    ASSERT_TRUE(Run(kFasta).ok());
  }
  ASSERT_TRUE(MergeShards(parts, Path("merged")).ok());
  EXPECT_TRUE(Must(ReadFile(Path("merged"))) == Must(ReadFile(Path("out"))));

  EXPECT_THAT(MergeShards({parts[0], parts[1]}, Path("x")),
              IsBadInput("missing: 1/4, 3/4"));
  EXPECT_THAT(MergeShards({parts[0], parts[0]}, Path("x")),
              IsBadInput("both shard 2/4"));
  EXPECT_THAT(MergeShards(parts, parts[0]), IsBadInput("overwritten"));
  ASSERT_TRUE(Run(">a\nMK").ok());
  EXPECT_THAT(MergeShards(parts, Path("x")), IsBadInput("the input changed"));
  EXPECT_FALSE(std::filesystem::exists(Path("x")));
}

TEST(SafetensorsFileTest, RefusesAHeaderThatNoReaderWouldOpen) {
  const std::string id(4000, 'a');
  TensorSet set = {.size = 24'000,
                   .id = [&](size_t) -> std::string_view { return id; },
                   .shape = [](size_t) { return std::vector<int64_t>{320}; }};
  EXPECT_TRUE(CheckFitsSafetensors(set).ok());
  set.size = 25'000;
  EXPECT_THAT(CheckFitsSafetensors(set), IsBadInput("Write a .h5 file"));
}

}  // namespace
}  // namespace esmark::internal::jobs
