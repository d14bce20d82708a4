#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "report/analysis/history.h"
#include "report/analysis/speed.h"
#include "report/exports/exports.h"
#include "report/text/phrases.h"
#include "report/text/quality.h"
#include "report/text/scope.h"
#include "report/text/table.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

constexpr size_t kMostRuns = 30;

std::string MarkdownList(const std::vector<std::string>& items) {
  std::string text = items.empty() ? "" : "\n";
  for (const std::string& item : items)
    absl::StrAppend(&text, "- ", EscapeMarkdown(item), "\n");
  return text;
}

std::string OneResult(const Result& result) {
  Table problems = {{"Status", "Case", "Reason"}};
  for (const CaseRecord& record : result.cases) {
    if (record.failed() || record.missed() ||
        record.status == CaseStatus::kWaived ||
        record.id.starts_with(kSpeedPrefix))
      problems.rows.push_back({std::string(Name(record.status)),
                               IdWithSubject(result, record), record.reason});
  }
  Table findings = {{"Finding", "What", "Advice"}};
  for (const Finding& finding : result.findings)
    findings.rows.push_back({finding.id, finding.message, finding.advice});
  std::string quality;
  for (const PredictionRecord& record : result.predictions)
    absl::StrAppend(&quality, "\n",
                    EscapeMarkdown(DescribePredictions(result, record)), ".\n");
  for (const QualityRecord& record : result.quality) {
    absl::StrAppend(&quality, "\n",
                    EscapeMarkdown(DescribeShareKept(result, record)), ".\n",
                    QualityTable(record).ToMarkdown());
  }
  Table speeds = {{"Benchmark", "Subject", "Median", "95% interval",
                   "Speed relative to the first subject", "Disturbed by",
                   "Details"}};
  for (const BenchmarkRecord& record : result.benchmarks) {
    const Estimate estimate = EstimateMedian(Values(record));
    const std::string error = DescribeEmbeddingError(record);
    speeds.rows.push_back(
        {record.id,
         error.empty() ? record.subject
                       : absl::StrCat(record.subject, ", ", error),
         FormatValue(estimate.median, record.unit),
         absl::StrCat(FormatValue(estimate.low, record.unit), " to ",
                      FormatValue(estimate.high, record.unit)),
         DescribeRelativeSpeed(result, record),
         absl::StrJoin(record.spoiled_by, ", "),
         absl::StrJoin(DetailsOf(record), "; ")});
  }
  return absl::StrCat(
      "### ", Headline(result),
      EscapeMarkdown(absl::StrCat(": ", DescribeScope(result), ", on ",
                                  result.machine.host)),
      "\n\nSubject: ",
      EscapeMarkdown(absl::StrCat(DescribeSubject(result), ", on ",
                                  result.machine.cpu,
                                  ". Cases: ", CountCases(result.cases), ".")),
      JudgesSpeed(result) ? "\n" : " Speed was not judged.\n",
      MarkdownList(Caveats(result)), problems.ToMarkdown(),
      findings.ToMarkdown(), quality, speeds.ToMarkdown());
}

}  // namespace

std::string RenderMarkdown(absl::Span<const Result> results, double threshold) {
  if (results.size() == 1) return OneResult(results.front());
  Table changes = {
      {"Change", "After commit", "Up to commit", "Series", "Line"}};
  for (const auto& [name, series] : MakeHistory(results, threshold)) {
    for (const auto& [label, line] : series.lines) {
      for (const auto& [first, ratio] : line.shifts) {
        changes.rows.push_back(
            {absl::StrFormat("%s, %.2fx", ratio < 1 ? "slower" : "faster",
                             ratio),
             CommitOf(results[line.points[first - 1].run]),
             CommitOf(results[line.points[first].run]), name, label});
      }
    }
  }
  Table runs = {
      {"Started", "Commit", "Host", "Line", "Verdict", "Scope", "Caveats"}};
  for (auto run = results.rbegin();
       run != results.rend() && runs.rows.size() < kMostRuns; ++run) {
    runs.rows.push_back({run->started, CommitOf(*run), run->machine.host,
                         LineOf(*run), std::string(Name(OutcomeOf(*run))),
                         DescribeScope(*run),
                         absl::StrJoin(Caveats(*run), " ")});
  }
  return absl::StrCat("### Change points in ", results.size(), " runs\n",
                      changes.rows.empty() ? "\nNone.\n" : changes.ToMarkdown(),
                      "\n### The latest runs\n", runs.ToMarkdown());
}

}  // namespace esmark::internal::report
