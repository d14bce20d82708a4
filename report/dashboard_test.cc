#include "report/pages/dashboard.h"

#include <cstddef>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "report/analysis/testing.h"

namespace esmark::internal::report {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

// Returns a run for each of `speeds`. Their commits are c1, c2 and so on.
std::vector<Result> RunsAt(const std::vector<double>& speeds) {
  SimulatedMachine machine(1, 0.005, 0.005);
  std::vector<Result> runs;
  runs.reserve(speeds.size());
  for (const double speed : speeds) runs.push_back(machine.Run(speed));
  return runs;
}

// Returns the part of the dashboard that comes before its charts.
std::string OpeningOf(const std::vector<Result>& runs) {
  const std::string page = RenderDashboard({runs}, 0.05);
  const size_t start = page.find("<body>");
  return page.substr(start, page.find("id=\"controls\"") - start);
}

TEST(DashboardTest, ASlowdownLeadsEvenIfEveryRunPassed) {
  std::vector<double> speeds(10, 1);
  EXPECT_THAT(OpeningOf(RunsAt(speeds)), HasSubstr("Nothing needs attention"));
  speeds.push_back(1.0 / 3);
  EXPECT_THAT(OpeningOf(RunsAt(speeds)),
              AllOf(ContainsRegex("throughput/m is (2.9|3.0).x slower"),
                    ContainsRegex("load/m is (2.9|3.0).x slower"),
                    HasSubstr("c10..c11. Too few runs")));
  speeds.resize(20, 1.0 / 3);
  EXPECT_THAT(OpeningOf(RunsAt(speeds)),
              AllOf(HasSubstr("c10..c11."), Not(HasSubstr("Too few runs"))));
  speeds.resize(30, 0.5);
  EXPECT_THAT(OpeningOf(RunsAt(speeds)),
              ContainsRegex("is (1.9|2.0).x slower"));
  speeds.resize(40, 1);
  EXPECT_THAT(OpeningOf(RunsAt(speeds)), HasSubstr("Nothing needs attention"));
}

TEST(DashboardTest, NoiseAndAPastHiccupNeedNoAttention) {
  int alarms = 0;
  for (int seed = 0; seed < 40; ++seed) {
    std::vector<Result> runs = SimulatedMachine(seed).Runs(2 + seed);
    alarms +=
        OpeningOf(runs).find("Nothing needs") == std::string::npos ? 1 : 0;
  }
  EXPECT_LE(alarms, 2);
  EXPECT_THAT(OpeningOf(RunsAt({1, 1, 1, 1, 0.3, 1})),
              HasSubstr("Nothing needs"));
}

TEST(DashboardTest, AFilteredPassDoesNotHideAFailure) {
  std::vector<Result> runs = RunsAt({1, 1, 1, 1});
  for (const int run : {1, 2}) {
    runs[run].verdict = Verdict::kFail;
    runs[run].cases[0].status = CaseStatus::kFail;
  }
  EXPECT_THAT(OpeningOf(runs), HasSubstr("Nothing needs attention"));
  runs[3].settings.filters = {"mask/*"};
  EXPECT_THAT(OpeningOf(runs),
              AllOf(HasSubstr("esmark fails qualify m"),
                    HasSubstr("began at c2. Cases: parity/m")));
  EXPECT_THAT(RenderDashboard({runs}, 0.05),
              HasSubstr("A filter left out part of the suite"));
  runs[3].started = "2030-01-01T00:00:00Z";
  EXPECT_THAT(OpeningOf(runs), AllOf(HasSubstr("It has not run since"),
                                     Not(HasSubstr("finding error"))));
}

TEST(DashboardTest, AFailureIsPutOnTheSubjectAndTheHardwareThatHadIt) {
  std::vector<Result> runs = RunsAt({1, 1});
  runs[0].verdict = Verdict::kFail;
  runs[0].machine.fingerprint = "another";
  runs[0].subjects.push_back({.label = "peer"});
  runs[0].cases.push_back({"checked/x", "peer", CaseStatus::kCrash});
  EXPECT_THAT(
      OpeningOf(runs),
      AllOf(HasSubstr("A peer of esmark"), HasSubstr("checked/x (peer)"),
            HasSubstr("later run passed on other hardware")));
}

TEST(DashboardTest, AGradualLossAndAFigureOfZeroNeedAttention) {
  std::vector<double> speeds = {1};
  while (speeds.size() < 60) speeds.push_back(0.982 * speeds.back());
  EXPECT_THAT(OpeningOf(RunsAt(speeds)),
              ContainsRegex("throughput/m is 2\\...x slower"));
  std::vector<Result> runs = RunsAt({1, 1});
  runs[1].benchmarks[0].samples = {{0}};
  EXPECT_THAT(OpeningOf(runs), HasSubstr("throughput/m is zero"));
}

TEST(DashboardTest, AStepIsShownUntilItIsMendedOrOld) {
  std::vector<double> speeds(10, 1);
  speeds.resize(20, 0.5);
  speeds.push_back(0.35);
  EXPECT_THAT(OpeningOf(RunsAt(speeds)),
              AllOf(HasSubstr("c10..c11."), HasSubstr("c20..c21. Too few")));
  speeds.back() = 0.5;
  std::vector<Result> runs = RunsAt(speeds);
  for (size_t run = 15; run < runs.size(); ++run)
    runs[run].started.replace(0, 4, "2030");
  EXPECT_THAT(OpeningOf(runs), HasSubstr("Nothing needs attention"));
  speeds.resize(23, 1);
  EXPECT_THAT(OpeningOf(RunsAt(speeds)), HasSubstr("Nothing needs attention"));
}

TEST(DashboardTest, SubjectsWithDifferentNamesAreNotCompared) {
  std::vector<Result> runs = RunsAt({1, 1, 1, 1, 1, 1, 0.3, 0.3, 0.3, 0.3});
  for (size_t run = 0; run < runs.size(); ++run) {
    const std::string name = run < 6 ? "quick" : "slow";
    runs[run].subjects[0] = {.label = name, .program = "cmd:runtime"};
    for (BenchmarkRecord& record : runs[run].benchmarks) record.subject = name;
  }
  EXPECT_THAT(OpeningOf(runs), HasSubstr("Nothing needs attention"));
  EXPECT_THAT(
      RenderDashboard({runs}, 0.05),
      AllOf(HasSubstr(">quick (cmd)</td>"), HasSubstr(">slow (cmd)</td>")));
}

}  // namespace
}  // namespace esmark::internal::report
