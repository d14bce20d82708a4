#include <cmath>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "base/testing.h"
#include "base/text/json.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "result/result_json.h"
#include "result/statistics.h"
#include "result/verdict.h"

namespace esmark::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using enum CaseStatus;

CaseStatus StatusOf(std::vector<Check> checks) {
  CaseRecord record;
  RecordChecks(std::move(checks), record);
  return record.status;
}

TEST(VerdictTest, OnlyFiniteValuesWithinTheirLimitsPass) {
  EXPECT_EQ(StatusOf({{"a", 1, 1}, {"b", 0, 1}}), kPass);
  EXPECT_EQ(StatusOf({{"a", 1, 1}, {"b", 2, 1}}), kFail);
  EXPECT_EQ(StatusOf({{"a", std::nan(""), 1}}), kFail);
  EXPECT_EQ(StatusOf({{"a", -HUGE_VAL, 1}}), kFail);
  EXPECT_EQ(StatusOf({}), kFail);
}

TEST(VerdictTest, WhatDidNotRunIsNeverAPass) {
  const CaseRecord passed = {.status = kPass};
  const CaseRecord optional = {.status = kSkip, .required = false};
  EXPECT_EQ(DeriveVerdict({}), Verdict::kIncomplete);
  EXPECT_EQ(DeriveVerdict({optional}), Verdict::kIncomplete);
  EXPECT_EQ(DeriveVerdict({{.status = kWaived}}), Verdict::kIncomplete);
  EXPECT_EQ(DeriveVerdict({passed, {.status = kSkip}}), Verdict::kIncomplete);
  EXPECT_EQ(DeriveVerdict({passed, optional, {.status = kWaived}}),
            Verdict::kPass);
}

TEST(VerdictTest, AFailureOutranksASkip) {
  for (const CaseStatus status : {kFail, kCrash, kTimeout}) {
    EXPECT_EQ(DeriveVerdict({{.status = kSkip}, {.status = status}}),
              Verdict::kFail);
  }
}

TEST(VerdictTest, OnlyARefusalExcusesAnOptionalCase) {
  CaseRecord record = {.required = false};
  RecordError(absl::UnimplementedError("no layers"), record);
  EXPECT_FALSE(record.required);
  RecordError(absl::CancelledError("interrupted"), record);
  EXPECT_TRUE(record.required);
}

TEST(ResultJsonTest, NanIsNullAndComesBack) {
  const Result result = {
      .cases = {{.id = "a", .status = kFail, .checks = {{"rms", NAN, 1e-5}}}}};
  const std::string text = SerializeResult(result);
  EXPECT_THAT(text, HasSubstr("\"value\": null"));
  const Result parsed = Must(ParseResult(text));
  EXPECT_TRUE(std::isnan(parsed.cases.at(0).checks.at(0).value));
  EXPECT_EQ(SerializeResult(parsed), text);
}

// The parser has a list of the numeric fields, which this test keeps complete.
TEST(ResultJsonTest, EveryFigureMayBeNull) {
  const Result result = {.subjects = {{}},
                         .models = {{}},
                         .findings = {{}},
                         .cases = {{.checks = {{}}}},
                         .benchmarks = {{.samples = {{}},
                                         .counters = {{"a", 1}},
                                         .requests = {1}}},
                         .waivers = {{}},
                         .error_maps = {{.cells = {{1}}}}};
  const Json whole = Must(ParseJson(SerializeResult(result)));
  const Json leaves = whole.flatten();
  int figures = 0;
  for (const auto& [path, leaf] : leaves.items()) {
    if (!leaf.is_number_float()) continue;
    ++figures;
    Json with_null = whole;
    with_null[Json::json_pointer(path)] = nullptr;
    ABSL_EXPECT_OK(ParseResult(DumpJson(with_null))) << path;
  }
  EXPECT_GE(figures, 10);
}

TEST(ResultJsonTest, IgnoresUnknownFieldsButNotUnknownMeanings) {
  ABSL_EXPECT_OK(ParseResult(R"({"schema": 1, "later": [1]})"));
  ABSL_EXPECT_OK(ParseResult(R"({"schema": 1, "later": 3e92})"));
  EXPECT_THAT(ParseResult(R"({"schema": 1, "models": [{"layers": 3e92}]})"),
              IsBadInput("must be number"));
  EXPECT_THAT(ParseResult(R"({"schema": 2})"), IsBadInput("newer"));
  EXPECT_THAT(ParseResult("[]"), IsBadInput("no schema"));
  EXPECT_THAT(ParseResult(R"({"schema": 1, "cases": [{"status": "fine"}]})"),
              IsBadInput("fine"));
}

TEST(StatisticsTest, MedianIntervalMatchesTheSignTestTables) {
  std::vector<double> values(20);
  std::iota(values.rbegin(), values.rend(), 1);
  EXPECT_THAT(EstimateMedian(values), FieldsAre(10.5, 6, 15));
  EXPECT_THAT(EstimateMedian({3, 1, 2}), FieldsAre(2, 1, 3));
  EXPECT_THAT(EstimateMedian({3}), FieldsAre(3, 3, 3));
  EXPECT_TRUE(std::isnan(Median({})));
}

TEST(StatisticsTest, SpeedupsPairByRoundAndFollowTheDirection) {
  const BenchmarkRecord theirs = {.samples = {{8, 2}, {6, 1}}};
  BenchmarkRecord ours = {.better = "lower",
                          .samples = {{1, 0}, {2, 1}, {2, 2}}};
  EXPECT_THAT(Values(PairedSpeedups(ours, theirs)), ElementsAre(3, 4));
  ours.better = "higher";
  EXPECT_EQ(Values(PairedSpeedups(ours, theirs)).back(), 0.25);
}

TEST(StatisticsTest, SpearmanSharesRanksAmongTies) {
  // Ranks 1 2 3 4 5 against 1 2 3.5 5 3.5.
  EXPECT_NEAR(Spearman({1, 2, 3, 4, 5}, {5, 6, 7, 8, 7}), 8 / std::sqrt(95),
              1e-12);
  EXPECT_TRUE(std::isnan(Spearman({1, 2}, {1, NAN})));
}

TEST(ResultTest, EarlierSettingsAndSweepsAreUpgraded) {
  const Result result = Must(ParseResult(R"({"schema": 1,
      "settings": {"filter": "a/*", "precision": "fp32", "peer_precision": "int8"},
      "subjects": [{"label": "esmark"}, {"label": "cmd:b", "name": "bee"}, {"label": "c"}],
      "benchmarks": [{"id": "scaling/m/batch/4/one-thread"}, {"id": "scaling/m/size"}, {"id": "latency/m/50"}]})"));
  EXPECT_THAT(result.settings.filters, testing::ElementsAre("a/*"));
  EXPECT_EQ(PrecisionOf(result, "esmark").name(), "fp32");
  EXPECT_EQ(PrecisionOf(result, "c").name(), "int8");
  EXPECT_EQ(NameOf(result.subjects[1]), "bee");
  EXPECT_THAT(
      result.benchmarks[0].sweep,
      testing::FieldsAre("scaling/m/batch", "Scaling by batch size, m", "4",
                         "one thread", true, "", "Sequences in a batch"));
  EXPECT_EQ(result.benchmarks[1].sweep.point, "m");
  EXPECT_EQ(result.benchmarks[2].sweep.sweep, "");
  EXPECT_THAT(SerializeResult(result),
              testing::HasSubstr(R"("filter": "a/*")"));
}

// 459, 662, 197 and 398 are the minimum counts under MLPerf's early stopping
// rule.
TEST(StatisticsTest, ATailNeedsAsManyValuesAsInMlperf) {
  EXPECT_EQ(MaxSamplesOverBound(458, 0.99), -1);
  EXPECT_EQ(MaxSamplesOverBound(459, 0.99), 0);
  EXPECT_EQ(MaxSamplesOverBound(661, 0.99), 0);
  EXPECT_EQ(MaxSamplesOverBound(662, 0.99), 1);
  EXPECT_EQ(MaxSamplesOverBound(196, 0.9), 9);
  EXPECT_EQ(MaxSamplesOverBound(197, 0.9), 10);
  EXPECT_EQ(MaxSamplesOverBound(398, 0.95), 10);
}

}  // namespace

}  // namespace esmark::internal
