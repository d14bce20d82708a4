#include "report/formats.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "base/text/json.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "report/analysis/testing.h"
#include "report/text/comparison.h"
#include "report/text/fleet.h"

namespace esmark {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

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
      outputs.push_back(RenderAs(format, Named(name, runs), 0.05));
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
  EXPECT_THAT(RenderAs("openmetrics", Named(name, 1), 0.05),
              HasSubstr(R"(host="</script><b>|\" ")"));
}

TEST(FormatsTest, AFormulaInANameStaysText) {
  for (const std::string name : {"=1+1", "+1", "-1", "@SUM(1)", " =1"}) {
    EXPECT_THAT(RenderAs("csv", Named(name, 1), 0.05),
                AllOf(HasSubstr(",'" + name), Not(HasSubstr("," + name))));
  }
  EXPECT_THAT(RenderAs("csv", Named("a\",=1", 1), 0.05),
              HasSubstr(R"(,"a"",=1",)"));
}

TEST(FormatsTest, TimesAreInEachConsumersTerms) {
  ResultSet set = Named("a", 1);
  set.results[0].benchmarks = {
      {"load", 1, "a", "s", "lower", {{0.25}, {0.5}, {1}}}};
  EXPECT_EQ(
      Must(ParseJson(RenderAs("bencher", set, 0.05))),
      Json::parse(
          R"({"load": {"latency": {"value": 5e8, "lower_value": 2.5e8, "upper_value": 1e9}}})"));
  const Json github = Must(ParseJson(RenderAs("github", set, 0.05))).at(0);
  EXPECT_EQ(github["value"], 2);
  EXPECT_EQ(github["unit"], "1/s");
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
  const std::string changes = RenderAs("markdown", set, 0.05);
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
      EXPECT_NE(RenderAs(format, set, 0.05), "") << format;
  }
}

}  // namespace
}  // namespace esmark
