#include "perf/paired_run.h"

#include <string>
#include <vector>

#include "conformance/corpus.h"
#include "conformance/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "perf/scenarios/registry.h"
#include "perf/scenarios/throughput.h"

namespace esmark::internal::perf {
namespace {

using ::testing::HasSubstr;
using ::testing::SizeIs;

// Runs the first workload of `scenario` on a few peptides.
std::vector<PairedRun::Outcome> Hold(
    const std::vector<std::vector<std::string>>& commands,
    std::vector<Workload> (*scenario)(const WorkloadContext&) =
        ThroughputWorkloads) {
  Workload workload = scenario({{}, {.device = "cpu"}}).front();
  workload.id = "small/{model}";
  workload.proteins = [](const ModelCost&, int) {
    return std::vector(16, conformance::Fragments(1, 30)[0]);
  };
  std::vector<Launch> launches;
  launches.reserve(commands.size());
  for (const auto& command : commands)
    launches.push_back(conformance::LaunchOn8m(command));
  PairedRun run({workload}, launches, {.seed = 1});
  for (int round = 0; round < 3; ++round) run.RunRound().IgnoreError();
  return run.Finish();
}

TEST(PairedRunTest, OnlyRightAnswersEarnAFigure) {
  const auto outcomes = Hold({{conformance::kEsmark, "serve"},
                              {conformance::kFaultySubject, "tanh-gelu"},
                              {conformance::kFaultySubject, "cached-answers"}});
  const BenchmarkRecord benchmark =
      outcomes[0].benchmark.value_or(BenchmarkRecord());
  EXPECT_EQ(outcomes[0].audit.id, "checked/small/esm2-8m");
  EXPECT_THAT(benchmark.samples, SizeIs(3));
  EXPECT_GT(benchmark.counters.at("share_of_ceiling"), 0);

  EXPECT_THAT(outcomes[1].audit.reason, HasSubstr("worst_mean"));
  EXPECT_FALSE(outcomes[1].benchmark);
  EXPECT_THAT(outcomes[2].audit.reason, HasSubstr("answers_repeated"));
  EXPECT_FALSE(outcomes[2].benchmark);
}

TEST(PairedRunTest, EachSubjectAnswersToItsOwnBudget) {
  const std::vector<std::string> rough = {
      conformance::kEsmark, "serve", "--precision=bf16", "--backend=reference"};
  const Workload workload = {
      "small/{model}", ScenarioFactory<ThroughputScenario>(),
      [](const ModelCost&, int) { return conformance::Fragments(2, 30); }};
  PairedRun run({workload},
                {conformance::LaunchOn8m(rough),
                 conformance::LaunchOn8m(rough, Precision::kBf16)},
                {});
  run.RunRound().IgnoreError();
  const std::vector<PairedRun::Outcome> outcomes = run.Finish();
  EXPECT_THAT(outcomes[0].audit.reason, HasSubstr("worst_mean"));
  EXPECT_TRUE(outcomes[1].benchmark);
}

// The first subject takes a tenth of a second for each request.
TEST(PairedRunTest, RoundsGrowToFillADeviceAndAreAlikeForAllSubjects) {
  const Workload workload = {
      .id = "small/{model}",
      .new_scenario = ScenarioFactory<ThroughputScenario>(),
      .proteins = [](const ModelCost&,
                     int scale) { return conformance::Fragments(scale, 5); },
      .batch_size = 1,
      .fills_device = true};
  PairedRun run(
      {workload},
      {conformance::LaunchOn8m(
           {"/bin/sh", "-c",
            "while read -r line; do sleep 0.1; echo \"$line\"; done | "
            "./esmark serve"}),
       conformance::LaunchOn8m({conformance::kEsmark, "serve"})},
      {});
  run.RunRound().IgnoreError();
  const double sequences =
      run.RecordsSoFar(0).counters.at("sequences_per_round");
  EXPECT_THAT(sequences, testing::AnyOf(4, 8));
  EXPECT_EQ(run.RecordsSoFar(1).counters.at("sequences_per_round"), sequences);
}

TEST(PairedRunTest, OperationsThatWereSkippedDoNotCount) {
  const Workload workload = {
      "small/{model}", ScenarioFactory<ThroughputScenario>(),
      [](const ModelCost&, int) { return conformance::Fragments(1, 30); }};
  const auto operations = [&](const std::string& skipped) {
    Trial trial(workload,
                conformance::LaunchOn8m({"/bin/sh", "-c",
                                         "./esmark serve | sed -uE "
                                         "'s/(skipped_operations.:)[^,}]*/\\1" +
                                             skipped + "/'"}),
                /*seed=*/1, conformance::kEsmark);
    EXPECT_TRUE(trial.Prepare(/*search=*/false).ok());
    EXPECT_TRUE(trial.RunRound().ok());
    return trial.rounds().at(0).operations;
  };
  const double all = 32 * 6 * (24 * 320 * 320 + 4 * 320 * 32);
  EXPECT_EQ(operations("0"), all);
  EXPECT_EQ(operations("1000"), all - 1000);
}

TEST(PairedRunTest, ACrashSparesTheOthers) {
  const auto outcomes = Hold({{"/bin/sh", "-c", "sed -u 3q | ./esmark serve"},
                              {conformance::kEsmark, "serve"}});
  EXPECT_EQ(outcomes[0].audit.status, CaseStatus::kCrash);
  EXPECT_FALSE(outcomes[0].benchmark);
  EXPECT_TRUE(outcomes[1].benchmark);
}

TEST(PairedRunTest, AWrongTokenizerEarnsNoFigure) {
  const auto outcomes =
      Hold({{"/bin/sh", "-c", "./esmark serve | sed -u 's/,2]/]/'"}},
           TokenizerWorkloads);
  EXPECT_THAT(outcomes[0].audit.reason, HasSubstr("wrong_texts"));
  EXPECT_FALSE(outcomes[0].benchmark);
}

TEST(PairedRunTest, StartUpUsesAFreshProcessEachRound) {
  const auto outcomes =
      Hold({{conformance::kEsmark, "serve"}}, StartUpWorkloads);
  EXPECT_EQ(
      outcomes[0].benchmark.value_or(BenchmarkRecord()).samples.at(2).process,
      2);
}

}  // namespace

}  // namespace esmark::internal::perf
