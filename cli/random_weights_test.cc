// --random-weights, through the program. It is offline, with an empty cache.

#include <string>

#include "cli/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

using RandomWeightsTest = CliTest;

TEST_F(RandomWeightsTest, NeedNoDownloadAndAreNamedInEveryFormat) {
  ASSERT_EQ(Shell("mkdir tmp; TMPDIR=$PWD/tmp esmark bench --random-weights "
                  "--filter 'latency/*/50' --rounds 1 --out r && rmdir tmp"),
            0)
      << Read("stdout") << Read("stderr");
  EXPECT_THAT(Read("stdout"),
              StartsWith("PASS with random weights: bench esm2-8m-random"));
  EXPECT_FALSE(Exists("hub"));
  for (const std::string format : {"html", "junit", "markdown", "csv",
                                   "bencher", "github", "openmetrics"}) {
    ASSERT_EQ(Shell("esmark report r --format " + format + " -o report"), 0);
    EXPECT_THAT(Read("report"), HasSubstr("latency/esm2-8m-random/50"))
        << format;
  }
  EXPECT_EQ(Shell("esmark verify r"), 0);
  EXPECT_THAT(Read("stdout"), HasSubstr("no qualification with pretrained"));
}

TEST_F(RandomWeightsTest, AreTheSameInEveryRunAndCannotPassForPretrainedOnes) {
  for (const std::string folder : {"a", "b"}) {
    ASSERT_EQ(Shell("esmark conform --filter mask/esm2-8m-random/one --out " +
                    folder),
              0);
  }
  EXPECT_EQ(ResultIn("a").models.at(0).weights_sha256,
            ResultIn("b").models.at(0).weights_sha256);
  Result denied = ResultIn("a");
  denied.settings.random_weights = false;
  Write("a/result.json", SerializeResult(denied));
  EXPECT_EQ(Shell("esmark verify a"), 1);
  EXPECT_THAT(Read("stdout"), HasSubstr("whether it is pretrained"));
  EXPECT_EQ(Shell("sed -i 's/esm2-8m-random/esm2-8m/' b/result.json && "
                  "esmark verify b"),
            1);
  EXPECT_THAT(Read("stdout"), HasSubstr("these are not its weights"));
}

TEST_F(RandomWeightsTest, WrongAnswersEarnNoFigureEvenInBf16) {
  EXPECT_EQ(Shell("esmark bench --random-weights --filter 'latency/*/50' "
                  "--precision bf16 --rounds 1 --out r "
                  "--subject \"$FAULTY no-rotary\""),
            1);
  EXPECT_THAT(Read("stdout"), HasSubstr("worst_mean"));
  EXPECT_THAT(ResultIn("r").benchmarks, testing::IsEmpty());
}

TEST_F(RandomWeightsTest, TakeOnlyTheShapesOfEsm2) {
  EXPECT_EQ(Shell("esmark bench --random-weights --model ESM2-15B --list"), 0);
  EXPECT_THAT(Read("stdout"), HasSubstr("throughput/esm2-15b-random/mixed"));
  EXPECT_EQ(Shell("esmark qualify --random-weights --model t5-small"), 2);
  EXPECT_THAT(Read("stderr"), HasSubstr("esm2-3b, esm2-15b"));
}

TEST_F(RandomWeightsTest, AFullDiskIsIncompleteAndSaysWhatToDo) {
  EXPECT_EQ(Shell("ulimit -f 2000; esmark conform --random-weights"), 3);
  EXPECT_THAT(Read("stdout"), HasSubstr("TMPDIR"));
}

}  // namespace
}  // namespace esmark::internal::cli
