#include "report/analysis/ranking.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "result/hardware_cases.h"
#include "result/statistics.h"
#include "result/verdict.h"

namespace esmark::internal::report {
namespace {

struct RankedWorkload {
  std::string_view name;
  std::string_view group;  // Its id is group/model/point.
  std::string_view point;
  bool in_score = false;
  int tokens = 0;  // Tokens per request, if the figure is a latency.
};

constexpr auto kRankedWorkloads = std::to_array<RankedWorkload>({
    {"Throughput", "throughput", "custom"},
    {"Throughput", "throughput", "mixed", true},
    {"Latency at 50", "latency", "50", true, 52},
    {"Latency at 1,000", "latency", "1000", true, 1002},
    {"Peak load", "server", "peak"},
});

const BenchmarkRecord* FindFigure(const RankedSubject& row,
                                  const RankedWorkload& workload) {
  const std::string id = absl::StrCat(
      workload.group, "/", row.run->settings.model, "/", workload.point);
  for (const BenchmarkRecord& record : row.run->benchmarks) {
    // Gates are left out, because their rounds are a sixteenth of the workload.
    if (record.id == id && record.subject == row.subject->label &&
        !row.run->settings.gate)
      return &record;
  }
  return nullptr;
}

std::optional<double> ScoreOf(const RankedSubject& row) {
  if (row.verdict != Verdict::kPass || row.run->settings.open)
    return std::nullopt;
  std::vector<double> logarithms;
  for (const RankedWorkload& workload : kRankedWorkloads) {
    if (!workload.in_score) continue;
    const BenchmarkRecord* record = FindFigure(row, workload);
    const double value = record != nullptr ? Median(Values(*record)) : 0;
    if (!(value > 0)) return std::nullopt;
    logarithms.push_back(
        std::log(workload.tokens > 0 ? workload.tokens / value : value));
  }
  return std::exp(Mean(logarithms));
}

double EmbeddingErrorOf(const Result& run, const std::string& subject) {
  double worst = NAN;
  for (const CaseRecord& record : run.cases) {
    if (record.subject != subject || !record.id.starts_with(kAuditPrefix))
      continue;
    for (const Check& check : record.checks) {
      if (check.metric == "worst_mean") worst = std::fmax(worst, check.value);
    }
  }
  // With --open, the error is measured without being a check.
  for (const BenchmarkRecord& record : run.benchmarks) {
    if (record.subject == subject &&
        record.counters.contains("embedding_error"))
      worst = std::fmax(worst, record.counters.at("embedding_error"));
  }
  return worst;
}

RankedSubject DescribeForRanking(const Result& run,
                                 const SubjectRecord& subject) {
  // Hardware faults are recorded under the first subject, but apply to all.
  std::vector<CaseRecord> cases;
  if (!IsFirstSubject(run, subject.label)) cases = HardwareCasesOf(run);
  for (const CaseRecord& record : run.cases) {
    if (record.subject == subject.label) cases.push_back(record);
  }
  RankedSubject row = {&run, &subject, DeriveVerdict(cases)};
  row.score = ScoreOf(row);
  row.embedding_error = EmbeddingErrorOf(run, subject.label);
  for (const QualityRecord& quality : run.quality) {
    if (quality.subject == subject.label && quality.model == run.settings.model)
      row.quality = &quality;
  }
  return row;
}

void AddColumns(Ranking& ranking) {
  for (const RankedWorkload& workload : kRankedWorkloads) {
    for (RankedSubject& row : ranking.subjects) {
      const BenchmarkRecord* record = FindFigure(row, workload);
      if (record == nullptr) continue;
      const std::string name = absl::StrCat(
          workload.name,
          record->conditions.empty() ? "" : " (" + record->conditions + ")");
      const size_t column =
          absl::c_find(ranking.columns, name) - ranking.columns.begin();
      if (column == ranking.columns.size()) ranking.columns.push_back(name);
      row.figures.resize(column + 1);
      row.figures[column] = record;
    }
  }
  for (RankedSubject& row : ranking.subjects)
    row.figures.resize(ranking.columns.size());
}

void AssignRanks(Ranking& ranking) {
  const bool by_score = std::ranges::any_of(
      ranking.subjects,
      [](const RankedSubject& row) { return row.score.has_value(); });
  if (ranking.columns.empty()) return;
  ranking.ranked_by = by_score ? "Score" : ranking.columns.front();
  const bool any_judged = std::ranges::any_of(
      ranking.subjects,
      [](const RankedSubject& row) { return !row.run->settings.open; });
  // Returns zero for a subject that cannot be ranked.
  const auto speed = [&](const RankedSubject& row) {
    if (by_score) return row.score.value_or(0);
    if (any_judged && row.run->settings.open) return 0.0;
    const BenchmarkRecord* figure = row.figures.front();
    const double value = figure != nullptr ? Median(Values(*figure)) : 0;
    if (row.verdict != Verdict::kPass || !(value > 0)) return 0.0;
    return figure->better == "lower" ? 1 / value : value;
  };
  std::ranges::stable_sort(ranking.subjects, std::greater(), speed);
  int rank = 0;
  for (RankedSubject& row : ranking.subjects) {
    row.speed = speed(row);
    if (row.speed > 0) row.rank = ++rank;
  }
}

}  // namespace

std::vector<Ranking> Rank(absl::Span<const Result> results) {
  std::vector<Ranking> rankings;
  for (const Result& run : results) {
    auto ranking =
        std::ranges::find(rankings, run.settings.model, &Ranking::model);
    if (ranking == rankings.end())
      ranking = rankings.insert(ranking, {.model = run.settings.model});
    for (const SubjectRecord& subject : run.subjects)
      ranking->subjects.push_back(DescribeForRanking(run, subject));
  }
  for (Ranking& ranking : rankings) {
    AddColumns(ranking);
    AssignRanks(ranking);
  }
  return rankings;
}

}  // namespace esmark::internal::report
