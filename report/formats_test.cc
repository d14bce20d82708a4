#include "report/formats.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "base/text/json.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "report/analysis/testing.h"
#include "report/text/comparison.h"
#include "report/text/fleet.h"

namespace esmark::internal::report {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string Export(std::string_view format, const ResultSet& set) {
  std::vector<std::string> notices;
  const absl::StatusOr<std::string> text = RenderAs(format, set, 0.05, notices);
  return text.ok() ? *text : std::string(text.status().message());
}

ResultSet Named(const std::string& name, int runs) {
  ResultSet set = {SimulatedMachine(1).Runs(runs)};
  for (Result& result : set.results) {
    result.machine.host = result.machine.cpu = result.commit = result.testbed =
        result.subjects[0].label = name;
    result.cases[0].subject = result.benchmarks[0].id = name;
    for (BenchmarkRecord& record : result.benchmarks) record.subject = name;
  }
  return set;
}

TEST(FormatsTest, MarkupInANameStaysText) {
  const std::string name = "</script><b>|\"\n";
  std::vector<std::string> outputs;
  for (const int runs : {1, 8}) {
    for (const char* format :
         {"html", "junit", "markdown", "bencher", "github"})
      outputs.push_back(Export(format, Named(name, runs)));
  }
  const std::vector<Result> results = Named(name, 1).results;
  outputs.push_back(
      RenderComparisonMarkdown(Must(CompareResults(results, results, {}))));
  outputs.push_back(RenderFleetMarkdown(SurveyFleet(results, {})));
  for (const std::string& output : outputs)
    EXPECT_THAT(output,
                AllOf(HasSubstr("/script"), Not(HasSubstr("</script><")),
                      Not(HasSubstr("<b>|"))));
  EXPECT_THAT(outputs.back(), HasSubstr("&lt;b&gt;\\|"));
  EXPECT_THAT(Export("openmetrics", Named(name, 1)),
              HasSubstr(R"(host="</script><b>|\" ")"));
}

TEST(FormatsTest, AFormulaInANameStaysText) {
  for (const std::string name : {"=1+1", "+1", "-1", "@SUM(1)", " =1"}) {
    EXPECT_THAT(Export("csv", Named(name, 1)),
                AllOf(HasSubstr(",'" + name), Not(HasSubstr("," + name))));
  }
  EXPECT_THAT(Export("csv", Named("a\",=1", 1)), HasSubstr(R"(,"a"",=1",)"));
}

TEST(FormatsTest, TimesAreInEachConsumersTerms) {
  ResultSet set = Named("a", 1);
  set.results[0].benchmarks = {
      {"load", 1, "a", "s", "lower", {{0.25}, {0.5}, {1}}}};
  EXPECT_EQ(
      Must(ParseJson(Export("bencher", set))),
      Json::parse(
          R"({"load": {"latency": {"value": 5e8, "lower_value": 2.5e8, "upper_value": 1e9}}})"));
  EXPECT_EQ(Must(ParseJson(Export("bencher-v1", set))),
            Json::parse(R"({"load": [{"measures": {"latency":
          {"value": 5e8, "lower_value": 2.5e8, "upper_value": 1e9}}}]})"));
  const Json github = Must(ParseJson(Export("github", set))).at(0);
  EXPECT_EQ(github["value"], 2);
  EXPECT_EQ(github["unit"], "1/s");
}

TEST(FormatsTest, EveryFormatSaysWhatAPassLeftOut) {
  for (const int runs : {1, 3}) {
    ResultSet set = Named("a", runs);
    EXPECT_THAT(Export("csv", set), HasSubstr(",pass,qualify m,\n"));
    Result& last = set.results.back();
    last.settings.filters = {"parity"};
    last.blind_spots = {"tanh-gelu"};
    last.benchmarks[1].spoiled_by = {"steal time"};
    for (const char* format : {"markdown", "csv", "otava", "junit"}) {
      EXPECT_THAT(absl::AsciiStrToLower(Export(format, set)),
                  AllOf(HasSubstr("partial pass"), HasSubstr("only parity"),
                        HasSubstr("might not have shown: tanh-gelu"),
                        HasSubstr("disturbed while it timed tokenizer")))
          << format;
    }
    EXPECT_THAT(
        Export("openmetrics", set),
        AllOf(
            ContainsRegex("esmark_passed.[^}]*selection=.only parity[^}]*. 1"),
            HasSubstr("outcome=\"partial pass\""),
            ContainsRegex("esmark_blind_spots[^}]*. 1"),
            ContainsRegex("esmark_disturbed.benchmark=.tokenizer[^}]*. 1")));
  }
}

TEST(FormatsTest, ABenchmarkPassesOnlyIfItsSpeedWasJudged) {
  ResultSet set = Named("a", 1);
  Result& run = set.results[0];
  run.command = "bench";
  EXPECT_THAT(Export("markdown", set), StartsWith("### MEASURED: "));
  run.cases.push_back({.id = "speed/a", .required = false});  // Inconclusive.
  EXPECT_THAT(Export("markdown", set), StartsWith("### MEASURED: "));
  run.cases.back().status = CaseStatus::kPass;
  EXPECT_THAT(Export("markdown", set), StartsWith("### PASS: "));
}

TEST(FormatsTest, AnOutsideSubjectNeverGetsEsmarksCommit) {
  ResultSet set = {SimulatedMachine(1).Runs(2)};
  for (Result& result : set.results) {
    result.commit = "";
    result.esmark_commit = "abc1234";
  }
  EXPECT_THAT(Export("csv", set), HasSubstr(",abc1234,"));
  for (Result& result : set.results)
    result.subjects[0] = {
        .label = "esmark", .version = "2.5", .program = "cmd:other"};
  for (const char* format : {"csv", "markdown", "html"})
    EXPECT_THAT(Export(format, set),
                AllOf(HasSubstr("2.5"), Not(HasSubstr("abc1234"))));
}

TEST(FormatsTest, OtavaGetsNoEmptyCell) {
  ResultSet set = {SimulatedMachine(1).Runs(4)};
  set.results[0].benchmarks[0].version = 0;
  set.results[1].benchmarks.pop_back();
  std::vector<std::string> notices;
  const std::string text = Must(RenderAs("otava", set, 0.05, notices));
  EXPECT_THAT(text, AllOf(Not(HasSubstr(",,")), Not(HasSubstr(",\n")),
                          Not(HasSubstr(",c1,")), Not(HasSubstr(",c2,")),
                          HasSubstr(",c3,"), HasSubstr(",c4,")));
  EXPECT_THAT(notices, ElementsAre(HasSubstr("left out 2 of 4 runs")));
}

TEST(FormatsTest, OtavasAdviceLeadsToAFile) {
  ResultSet set = {SimulatedMachine(1).Runs(3)};
  set.results[0].benchmarks.resize(1);
  set.results[1].benchmarks.resize(2);
  std::erase_if(set.results[2].benchmarks,
                [](const auto& each) { return each.id == "tokenizer"; });
  EXPECT_THAT(Export("otava", set),
              HasSubstr("--filter, such as throughput/m"));
  ASSERT_TRUE(SelectBenchmarks({"throughput/m"}, set.results).ok());
  EXPECT_EQ(std::ranges::count(Export("otava", set), '\n'), 4);
  EXPECT_FALSE(SelectBenchmarks({"*", "typo"}, set.results).ok());
}

TEST(FormatsTest, TheHistoryBlamesARangeOfCommitsAndNotANewRunner) {
  SimulatedMachine machine(1, 0.005, 0.005);
  ResultSet set;
  for (int run = 1; run <= 60; ++run) {
    const double hardware = run > 40 ? 2 : 1;
    Result& result =
        set.results.emplace_back(machine.Run(hardware * (run > 20 ? 0.8 : 1)));
    result.machine.fingerprint = absl::StrCat(hardware);
    result.benchmarks[1] = machine.Run(hardware).benchmarks[0];
    result.benchmarks[1].subject = "peer";
    result.benchmarks.pop_back();
    result.commit = absl::StrCat("c", run);
  }
  const std::string changes = Export("markdown", set);
  EXPECT_THAT(changes,
              AllOf(HasSubstr("| c20 | c21 | throughput/m |"),
                    HasSubstr("| c20 | c21 | throughput/m against peer |"),
                    Not(HasSubstr("faster"))));
}

TEST(FormatsTest, AResultWithNothingOrNonsenseInItIsStillDrawn) {
  Result odd = {.started = "yesterday",
                .machine = {.topology = {.cores = {{.node = 9}}}},
                .benchmarks = {
                    {"scaling/m/threads/1"},
                    {"scaling/m/size", 1, "", "", "", {{-1}, {NAN}, {1e308}}}}};
  for (const std::string_view format : kReportFormats) {
    for (const ResultSet& set :
         {ResultSet{{Result()}}, ResultSet{{odd}}, ResultSet{{odd, Result()}}})
      EXPECT_NE(Export(format, set), "") << format;
  }
}

}  // namespace
}  // namespace esmark::internal::report
