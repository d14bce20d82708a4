// A failure of esmark or of its surroundings is never the subject's.

#include <string>

#include "absl/strings/str_replace.h"
#include "cli/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

using OwnFailureTest = CliTest;

TEST_F(OwnFailureTest, NoRoomForAnAnswerLeavesTheRunIncomplete) {
  // The answer has 2.8 MB, and the files of the result are far smaller.
  EXPECT_EQ(
      Shell(
          "ulimit -f 1000; esmark conform $M --filter 'length/*/2100' --out r"),
      3);
  EXPECT_THAT(Read("stdout"), HasSubstr("Set TMPDIR"));
}

TEST_F(OwnFailureTest, TheJudgeSeedsMissingTensorsAsTheSubjectDoes) {
  Write(
      "m/model.safetensors",
      absl::StrReplaceAll(Must(ReadFile("../esm2_8m/model.safetensors")),
                          {{"lm_head.dense.weight", "lm_head.dense.absent"}}));
  // These cases get their expected values from esmark's own copy of the model.
  EXPECT_EQ(Shell("cp $ROOT/../esm2_8m/config.json m; esmark conform --model m "
                  "--init-missing 7 --filter '*/logits'"),
            0)
      << Read("stdout");
}

TEST_F(OwnFailureTest, ALogKeepsItsEndHoweverMuchIsPrinted) {
  Write("chatty",
        "head -c 100000000 /dev/zero >&2; echo the end >&2; exec esmark serve");
  EXPECT_EQ(Shell("esmark conform $M --subject 'cmd:sh chatty' --filter "
                  "'mask/*one' --out r"),
            0);
  const std::string log = Read("r/subject.log");
  EXPECT_EQ(log.size(), 4 << 20);
  EXPECT_THAT(log.substr(log.size() - 100), EndsWith("the end\n"));
}

TEST_F(OwnFailureTest, TheFolderOfAKilledRunIsReported) {
  // The subject kills esmark at the first request after `load`.
  Write("killer", "sed -u 1q | esmark serve; read line; kill -KILL $PPID");
  ASSERT_EQ(
      Shell("export TMPDIR=$PWD; esmark conform $M --filter 'mask/*/one' --out "
            "all/sound; "
            "esmark conform $M --subject 'cmd:sh killer' --out all/killed"),
      128 + 9);
  EXPECT_FALSE(Exists("all/sound/unfinished.txt"));
  EXPECT_EQ(Shell("esmark verify all"), 3);
  EXPECT_THAT(Read("stderr"),
              HasSubstr("all/killed holds a run that was killed"));
  EXPECT_EQ(Shell("esmark fleet all"), 3);
  EXPECT_THAT(Read("stdout"), testing::ContainsRegex("all/killed +incomplete"));
}

}  // namespace
}  // namespace esmark::internal::cli
