#include "report/analysis/comparison.h"

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "report/analysis/speed.h"
#include "report/analysis/testing.h"

namespace esmark::internal::report {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ComparisonTest : public testing::Test {
 protected:
  absl::StatusOr<Comparison> Compare() const {
    return CompareResults({base_}, {fresh_}, options_);
  }

  void Scale(size_t benchmark, double factor) {
    for (Sample& sample : fresh_.benchmarks[benchmark].samples)
      sample.value *= factor;
  }

  Result base_ = SimulatedMachine(2, 0, 0.002).Run();
  Result fresh_ = base_;
  ComparisonOptions options_;
};

TEST_F(ComparisonTest, NeedsSizeAndKnowsWhichWayIsBetter) {
  EXPECT_EQ(Must(Compare()).benchmarks[0].change.answer, Answer::kSame);
  Scale(0, 1.2);
  Scale(1, 0.96);
  EXPECT_EQ(Must(Compare()).verdict, Verdict::kPass);
  Scale(2, 1.2);
  const Comparison comparison = Must(Compare());
  EXPECT_EQ(comparison.verdict, Verdict::kFail);
  EXPECT_EQ(comparison.benchmarks[0].id, "load/m");
  EXPECT_THAT(Describe(comparison.benchmarks[0].change),
              HasSubstr("slower, 0.833x"));
  EXPECT_EQ(comparison.benchmarks[1].change.answer, Answer::kFaster);
  EXPECT_EQ(comparison.benchmarks[2].change.answer, Answer::kInconclusive);
  options_.threshold = 0.25;
  EXPECT_EQ(Must(Compare()).verdict, Verdict::kPass);
}

TEST_F(ComparisonTest, MoreBenchmarksWidenEachInterval) {
  Scale(0, 0.945);
  const BenchmarkRecord* base = base_.benchmarks.data();
  const BenchmarkRecord* fresh = fresh_.benchmarks.data();
  EXPECT_EQ(CompareRuns({base}, {fresh}, {.comparisons = 1}).answer,
            Answer::kSlower);
  EXPECT_EQ(CompareRuns({base}, {fresh}, {.comparisons = 10000}).answer,
            Answer::kInconclusive);
}

TEST_F(ComparisonTest, OneRoundOrAnotherVersionSettlesNothing) {
  base_.benchmarks[0].samples.resize(1);
  fresh_.benchmarks[0].samples = {{1}};
  fresh_.benchmarks[1].version = 2;
  Scale(1, 0.1);
  EXPECT_EQ(Must(Compare()).verdict, Verdict::kPass);
  options_.strict = true;
  EXPECT_EQ(Must(Compare()).verdict, Verdict::kIncomplete);
}

TEST_F(ComparisonTest, FailsOnWhatVanishedOrStoppedPassing) {
  for (const CaseStatus status :
       {CaseStatus::kFail, CaseStatus::kSkip, CaseStatus::kWaived}) {
    fresh_.cases[0].status = status;
    EXPECT_EQ(Must(Compare()).verdict, Verdict::kFail);
  }
  EXPECT_EQ(Must(CompareResults(
                     {Result{.cases = {{"a"}}}},
                     {Result{.cases = {{"a", "", CaseStatus::kFail}}}}, {}))
                .failing.size(),
            1);
  fresh_.cases.clear();
  EXPECT_THAT(Must(Compare()).stopped_passing,
              ElementsAre("parity/m: it was not run"));
  fresh_ = base_;
  fresh_.benchmarks.pop_back();
  Scale(0, 0);
  EXPECT_THAT(Must(Compare()).vanished, ElementsAre("load/m", "throughput/m"));
  EXPECT_EQ(Must(Compare()).verdict, Verdict::kFail);
  EXPECT_EQ(Must(CompareResults({Result()}, {Result()}, {})).verdict,
            Verdict::kIncomplete);
}

TEST_F(ComparisonTest, ShowsErrorAndSoftwareButRefusesHardwareAndSettings) {
  fresh_.cases[0].checks[0].value *= 4;
  fresh_.subjects[0].notes["driver"] = "new";
  fresh_.machine.topology.cores.resize(8);
  const Comparison comparison = Must(Compare());
  EXPECT_EQ(comparison.verdict, Verdict::kPass);
  EXPECT_EQ(comparison.grown_errors.at(0).fresh.value, 4e-6);
  EXPECT_THAT(comparison.other_software,
              ElementsAre("subject.driver: none, then new"));
  fresh_.settings.threads = 4;
  EXPECT_THAT(Compare().status(), IsBadInput("threads: 8, then 4"));
  fresh_.machine.fingerprint = "beef";
  options_.allow_unlike = true;
  EXPECT_THAT(Must(Compare()).unlike, Contains("fingerprint: f00d, then beef"));
}

TEST_F(ComparisonTest, ABaselineMakesCasesOfSpeed) {
  EXPECT_TRUE(JudgeSpeed(fresh_).empty());
  fresh_.settings.threshold = 0.05;
  fresh_.baseline = {"floor", base_.benchmarks};
  Scale(0, 0.5);
  Scale(1, 0.96);
  std::vector<CaseRecord> cases = JudgeSpeed(fresh_);
  ASSERT_EQ(cases.size(), 3);
  EXPECT_EQ(cases[0].status, CaseStatus::kPass);
  EXPECT_TRUE(cases[1].id == "speed/throughput/m" && cases[1].failed());
  EXPECT_TRUE(cases[2].status == CaseStatus::kSkip && !cases[2].missed());
  fresh_.benchmarks.clear();
  EXPECT_TRUE(JudgeSpeed(fresh_).at(0).missed());
}

TEST(PeakLoadTest, IsComparedAlthoughItHasOneSampleThatMayBeZero) {
  const auto verdict = [](double before, double after) {
    const auto run = [](double peak) {
      return Result{.benchmarks = {{.id = "peak",
                                    .better = "higher",
                                    .samples = {{peak}},
                                    .load_curve = {{.rate = 1}}}}};
    };
    return Must(CompareResults({run(before)}, {run(after)}, {.strict = true}))
        .verdict;
  };
  EXPECT_EQ(verdict(60, 54), Verdict::kPass);
  EXPECT_EQ(verdict(60, 45), Verdict::kFail);
  EXPECT_EQ(verdict(60, 0), Verdict::kFail);
  EXPECT_EQ(verdict(0, 0), Verdict::kPass);
  EXPECT_EQ(verdict(0, 60), Verdict::kPass);
}

}  // namespace
}  // namespace esmark::internal::report
