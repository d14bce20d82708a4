// Several subjects in one run.

#include <string>
#include <vector>

#include "cli/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class SideBySideTest : public CliTest {
 protected:
  int Bench(const std::string& flags) {
    return Shell("esmark bench $M --filter 'latency/*/20' --rounds 1 --out r " +
                 flags);
  }

  std::vector<std::string> LabelsOfFigures() {
    std::vector<std::string> labels;
    for (const BenchmarkRecord& record : ResultIn("r").benchmarks)
      labels.push_back(record.subject);
    return labels;
  }
};

TEST_F(SideBySideTest, EachSubjectHasItsOwnPrecisionAndTheNameThatItGives) {
  Write("mine", R"(esmark serve | sed -u 's/"name":"esmark"/"name":"mine"/')");
  ASSERT_EQ(Bench("--vs 'cmd:sh mine' --vs esmark --vs esmark --vs-precision "
                  "bf16 --vs-precision int8 --vs-precision fp32"),
            0);
  EXPECT_THAT(LabelsOfFigures(),
              ElementsAre("esmark", "mine", "esmark #3", "esmark #4"));
  const Result result = ResultIn("r");
  EXPECT_EQ(result.subjects.at(1).program, "cmd:sh mine");
  std::vector<double> limits;
  limits.reserve(result.cases.size());
  for (const CaseRecord& record : result.cases)
    limits.push_back(record.checks.back().limit);
  EXPECT_THAT(limits,
              ElementsAre(testing::Lt(limits[1]), testing::Lt(limits[2]),
                          testing::_, limits[0]));
  EXPECT_GT(result.cases[2].checks.back().value, limits[0]);
  EXPECT_EQ(Shell("esmark verify r"), 0);
}

TEST_F(SideBySideTest, LabelsThatLookLikeEachOthersNumbersStayApart) {
  ASSERT_EQ(Bench("--label 2 --vs esmark --vs esmark --vs-label 1"), 0);
  EXPECT_THAT(LabelsOfFigures(), ElementsAre("2", "1", "1 #3"));
  EXPECT_EQ(Shell("esmark verify r"), 0);
}

TEST_F(SideBySideTest, AFlagIsGivenOnceOrOnceForEachPeer) {
  EXPECT_EQ(
      Bench("--vs esmark --vs esmark --vs esmark --vs-label a --vs-label b"),
      2);
  EXPECT_THAT(Read("stderr"), HasSubstr("--vs-label is given 2 times, for 3"));
  EXPECT_EQ(Bench("--vs esmark --vs-precision bf16 --vs-precision int8"), 2);
}

TEST_F(SideBySideTest, AWrongSubjectIsListedButNotRanked) {
  EXPECT_EQ(Bench("--filter 'latency/*/50' --label sound --vs \"$FAULTY "
                  "no-rotary\" --vs-label wrong"),
            1);
  ASSERT_EQ(Shell("esmark report r --view ranking"), 0);
  EXPECT_THAT(Read("stdout"),
              testing::ContainsRegex(
                  "\n +1 +sound +fp32 .* PASS [^\n]*\n +wrong +fp32 +FAIL"));
  EXPECT_EQ(Shell("esmark report r --view ranking --format junit"), 2);
}

TEST_F(SideBySideTest, ProgressTellsOfAFailureBeforeTheEnd) {
  EXPECT_EQ(Bench("--filter 'latency/*/30' --vs \"$FAULTY no-rotary\""), 1);
  EXPECT_THAT(Read("stderr"),
              testing::ContainsRegex(
                  "2/2 latency/esm2-8m/30 .1 passed, 1 FAILED, .* left"));
}

TEST_F(SideBySideTest, ListingRefusesWhatARunWould) {
  for (const std::string flag :
       {"--vs openvinno", "--subject tensorflow", "--isa avx-2",
        "--device cudda", "--fasta absent"})
    EXPECT_EQ(Shell("esmark bench --list " + flag), 2) << flag;
  EXPECT_EQ(Shell("esmark conform --list --waivers absent.toml"), 2);
  EXPECT_EQ(Shell("esmark bench --list --device cuda --isa amx --vs openvino"),
            0);
}

TEST_F(SideBySideTest, AFilterThatSelectsNothingIsPointedOut) {
  EXPECT_EQ(Bench("--filter 'troughput/*'"), 0);
  EXPECT_THAT(Read("stdout"),
              HasSubstr("The filter troughput/* selected nothing"));
}

}  // namespace

}  // namespace esmark::internal::cli
