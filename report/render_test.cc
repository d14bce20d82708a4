#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "report/analysis/testing.h"
#include "report/exports/exports.h"
#include "report/pages/report.h"
#include "report/text/phrases.h"
#include "report/text/ranking.h"
#include "report/text/summary.h"

namespace esmark::internal::report {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// Makes its benchmarks the points of one sweep.
Result WithSweep(Result result) {
  for (BenchmarkRecord& record : result.benchmarks)
    record.sweep = {.sweep = "any",
                    .title = "A sweep",
                    .point = record.id,
                    .ordered = true};
  return result;
}

Result ResultWith(const std::string& text) {
  return {
      .command = "qualify",
      .verdict = Verdict::kFail,
      .commit = text,
      .machine = {.host = text},
      .settings = {.filters = {text}},
      .subjects = {{.label = text, .version = text, .notes = {{text, text}}},
                   {.label = "peer"}},
      .findings = {{text, Severity::kError, text, text}},
      .cases = {{.id = text,
                 .subject = text,
                 .status = CaseStatus::kFail,
                 .checks = {{text, NAN, 1}},
                 .reason = text},
                {.id = "required", .status = CaseStatus::kSkip},
                {.id = "optional",
                 .status = CaseStatus::kSkip,
                 .required = false}},
      .benchmarks =
          {{"batch/m/1",
            1,
            text,
            "tokens/s",
            "higher",
            {{3000, 0}},
            {{"time_in_tokenizer", 0.01}, {"time_in_attention", 0.25}}},
           {"batch/m/1", 1, "peer", "tokens/s", "higher", {{2000, 0}}}},
      .error_maps = {{text, {12}, 6, {0}, {{0.5, NAN}}}}};
}

TEST(RenderTest, ForeignTextStaysText) {
  const Result result = ResultWith("\"><b>{{ 6 * 7 }}&\x1b[2J\xff");
  for (const std::string& page : {RenderHtml(result), RenderJunit({result})}) {
    EXPECT_THAT(page,
                HasSubstr("&quot;&gt;&lt;b&gt;{{ 6 * 7 }}&amp; [2J\uFFFD"));
    EXPECT_THAT(page, AllOf(Not(HasSubstr("<b>{{")), Not(HasSubstr("\x1b")),
                            Not(HasSubstr("\xff"))));
  }
  EXPECT_THAT(RenderSummary(result), Not(HasSubstr("\x1b")));
}

// Returns what a reader sees first, without the page's styles and scripts.
std::string BodyOf(const std::string& page) {
  const size_t start = page.find("<body>");
  return page.substr(start, page.find("<!--") - start);
}

TEST(RenderTest, TheFiguresOfEveryChartAreAlsoInATable) {
  EXPECT_THAT(BodyOf(RenderHtml(ResultWith("ours"))), HasSubstr(">0.67x"));
  EXPECT_THAT(
      BodyOf(RenderHtml(WithSweep(ResultWith("ours")))),
      AllOf(HasSubstr(">3.00 k tokens/s</td>"), HasSubstr(">25.00%</td>")));
}

TEST(RenderTest, OnlyAPageWithAChartEmbedsTheLibraryAndItsLicence) {
  Result result = ResultWith("ours");
  EXPECT_THAT(RenderHtml(result), AllOf(HasSubstr("<script>"),
                                        HasSubstr("University of Washington")));
  result.error_maps.clear();
  EXPECT_THAT(RenderHtml(result), Not(HasSubstr("<script")));
}

TEST(RenderTest, AFailureSaysHowFarOverItsLimitItIs) {
  for (const auto& [value, limit, text] :
       {std::tuple(4e-3, 1.8e-5, "222 times its limit"),
        {2.5, 2.4, "5% over its limit"},
        {3, 0, "3, where 0 is required"},
        {NAN, 1, "NaN or infinite"}}) {
    Result result = ResultWith("ours");
    result.cases[0].checks = {{"first", 0, 1}, {"second", value, limit}};
    EXPECT_THAT(BodyOf(RenderHtml(result)),
                HasSubstr(absl::StrCat("fail: ", text)));
  }
}

TEST(RenderTest, TheFirstScreenClaimsNoAccuracyThatWasNotShown) {
  Result result = SimulatedMachine(1).Run();
  EXPECT_THAT(RenderHtml(result), HasSubstr("Errors within their limits"));
  result.cases.push_back({"mask/m", "esmark", CaseStatus::kCrash});
  EXPECT_THAT(RenderHtml(result), HasSubstr("Not established"));
  result.cases.back() = {
      "mask/m", "esmark", CaseStatus::kWaived, true, {{"rms", 50, 1}}};
  EXPECT_THAT(RenderHtml(result),
              AllOf(HasSubstr("over their limits, but waived"),
                    HasSubstr("mask/m: 50 times its limit")));
  EXPECT_THAT(RankingsAsText(Rank({&result, 1})), HasSubstr("with 1 waived"));
}

TEST(RenderTest, OnlyAWholePassOpensWithPass) {
  Result result = SimulatedMachine(1).Run();
  result.cases.push_back(
      {.id = "operator/m/gelu", .required = false, .reason = "no operators"});
  const std::string page = BodyOf(RenderHtml(result));
  EXPECT_THAT(page, HasSubstr("<h1>PASS</h1>"));
  // What passed or does not apply is folded away.
  EXPECT_GT(page.find("operator/m/gelu"),
            page.find("<details><summary>Optional"));
  EXPECT_THAT(page, Not(HasSubstr(" open>")));
  result.settings.exclusions = {"mask/*"};
  EXPECT_THAT(BodyOf(RenderHtml(result)), HasSubstr("<h1>PARTIAL PASS</h1>"));
  result.command = "bench";
  EXPECT_THAT(BodyOf(RenderHtml(result)), HasSubstr("<h1>MEASURED</h1>"));
}

TEST(RenderTest, ThePageDrawsTheTopologyAndMarksWhatWasDisturbed) {
  Result result = ResultWith("ours");
  result.machine.topology = {
      .cores = {{.cpus = {0, 2}, .allowed = {0}, .kind = 1},
                {.cpus = {1}, .package = 1, .node = 1}},
      .accelerators = {{"0000:81:00.0", "10de:2330", 1}}};
  result.benchmarks[0].spoiled_by = {"steal time (9%)"};
  EXPECT_THAT(RenderHtml(result),
              AllOf(HasSubstr(">0</span><span class=\"off\">2</span>"),
                    HasSubstr("core slow"), HasSubstr("Package 1"),
                    HasSubstr("10de:2330 at 0000:81:00.0"),
                    HasSubstr("Disturbed by steal time (9%)")));
}

TEST(RenderTest, JunitIsNeverGreenWhenTheRunIsIncomplete) {
  EXPECT_THAT(RenderJunit({ResultWith("a")}),
              HasSubstr(R"(tests="4" failures="1" errors="1" skipped="2")"));
  EXPECT_THAT(RenderJunit({Result()}), HasSubstr(R"(errors="1")"));
}

TEST(RenderTest, TheSummaryFitsAScreenWhateverFailed) {
  Result result = ResultWith("a");
  for (int i = 0; i < 200; ++i) {
    result.cases.push_back(
        {.id = "b", .status = CaseStatus::kFail, .reason = absl::StrCat(i)});
    result.findings.push_back(
        {.id = "likely-cause", .severity = Severity::kError});
  }
  EXPECT_LE(std::ranges::count(RenderSummary(result), '\n'), 22);
}

TEST(RenderTest, TheSummaryIsNeverCutWithinAWord) {
  for (int shift = 0; shift < 12; ++shift) {
    Result result = ResultWith("a");
    std::string& reason = result.cases[0].reason = std::string(shift, 'x');
    while (reason.size() < 1000) reason += " attention";
    EXPECT_THAT(RenderSummary(result), HasSubstr(" attention ...\n"));
  }
}

TEST(RenderTest, ALowPrecisionComesWithTheArithmeticThatReallyRan) {
  Result result = SimulatedMachine(1).Run();
  result.subjects[0].notes = {{"isa", "avx2"},
                              {"arithmetic", "int16 products"}};
  EXPECT_THAT(RenderSummary(result), HasSubstr("(avx2), fp32 on cpu"));
  result.settings.precision = Precision::kInt8;
  EXPECT_THAT(RenderSummary(result),
              HasSubstr("(avx2, int16 products), int8 on cpu"));
}

TEST(RenderTest, ValuesKeepThreeDigits) {
  EXPECT_EQ(FormatValue(8123, "tokens/s"), "8.12 k tokens/s");
  EXPECT_EQ(FormatValue(999.9, "tokens/s"), "1.00 k tokens/s");
  EXPECT_EQ(FormatValue(123.4, "tokens/s"), "123 tokens/s");
  EXPECT_EQ(FormatValue(0.04131, "s"), "41.3 ms");
}

TEST(RenderTest, TheBestSettingOfEachSweepIsTheLeastThatIsAsFast) {
  Result result = {.subjects = {{.label = "ours"}}};
  const auto add = [&](const char* sweep, const char* flags, double speed,
                       const char* subject = "ours") {
    result.benchmarks.push_back({.subject = subject,
                                 .samples = {{speed}},
                                 .sweep = {.sweep = sweep, .flags = flags}});
  };
  add("threads", "--threads 1", 50);
  add("threads", "--threads 1", 500, "peer");
  add("threads", "--threads 2", 99);
  add("threads", "--threads 4", 100);
  add("placement", "taskset -c 0", 100);
  add("batch", "", 900);
  add("batch", "--batch-tokens 52", 10);
  add("batch", "--batch-tokens 208", 20);
  EXPECT_THAT(RenderSummary(result),
              HasSubstr("best      --threads 2; --batch-tokens 208\n"));
}

}  // namespace

}  // namespace esmark::internal::report
