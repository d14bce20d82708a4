#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "report/pages/page.h"
#include "report/pages/report_charts.h"
#include "report/text/phrases.h"
#include "report/text/table.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

using Records = std::vector<const BenchmarkRecord*>;

// Returns the points of each sweep, in the order of the run.
std::vector<Records> FindSweeps(const Result& result) {
  std::vector<Records> sweeps;
  std::map<std::string, size_t> indices;
  for (const BenchmarkRecord& record : result.benchmarks) {
    if (record.sweep.sweep.empty() || !(Median(Values(record)) > 0)) continue;
    const auto [index, is_new] =
        indices.try_emplace(record.sweep.sweep, sweeps.size());
    if (is_new) sweeps.emplace_back();
    sweeps[index->second].push_back(&record);
  }
  return sweeps;
}

std::string CurveOf(const Result& result, const BenchmarkRecord& record) {
  return absl::StrCat(NameWithPrecision(result, record.subject),
                      record.sweep.curve.empty() ? "" : ", ",
                      record.sweep.curve);
}

Json SweepChart(const Result& result, const Records& points) {
  Json rows = Json::array();
  bool counts_workers = true;
  for (const BenchmarkRecord* record : points) {
    const auto [median, low, high] = EstimateMedian(Values(*record));
    Json& row =
        rows.emplace_back(Json{{"point", record->sweep.point},
                               {"series", CurveOf(result, *record)},
                               {"value", RoundForChart(median)},
                               {"low", RoundForChart(low)},
                               {"high", RoundForChart(high)},
                               {"label", FormatValue(median, record->unit)},
                               {"disturbed", !record->spoiled_by.empty()}});
    counts_workers &=
        record->sweep.point == absl::StrCat(CounterOf(*record, "workers"));
    if (!IsFirstSubject(result, record->subject) ||
        !record->sweep.curve.empty())
      continue;
    // Where the counter is missing, these become null.
    row["ideal"] =
        RoundForChart(median / CounterOf(*record, "parallel_efficiency"));
    row["ceiling"] =
        RoundForChart(median / CounterOf(*record, "share_of_ceiling"));
  }
  const SweepPoint& sweep = points.front()->sweep;
  return ChartView(sweep.ordered ? "sweep" : "settings", sweep.title,
                   {{"rows", rows},
                    {"axis", sweep.axis},
                    {"unit", points.front()->unit},
                    {"linear", counts_workers}});
}

Table SweepTable(const Result& result, const Records& points) {
  Table table = {{points.front()->sweep.axis, "Subject", "Median",
                  "Parallel efficiency", "Efficiency of the ceiling",
                  "Share of the ceiling", "Disturbed by"}};
  for (const BenchmarkRecord* record : points) {
    table.rows.push_back(
        {record->sweep.point, CurveOf(result, *record),
         absl::StrCat(FormatValue(Median(Values(*record)), record->unit),
                      record->counters.contains("saturating_batch_size")
                          ? ", where the device saturates"
                          : ""),
         FormatCounter(*record, "parallel_efficiency", 100, "%"),
         FormatCounter(*record, "ceiling_efficiency", 100, "%"),
         FormatCounter(*record, "share_of_ceiling", 100, "%"),
         absl::StrJoin(record->spoiled_by, ", ")});
  }
  return table.WithoutEmptyColumns();
}

// Adds how the first subject spent its time, if the sweep began with text.
void AddTimeSplit(const Result& result, const Records& points, Json& sections) {
  constexpr auto kStages = std::to_array<std::pair<const char*, const char*>>(
      {{"Tokenizer", "time_in_tokenizer"},
       {"Attention", "time_in_attention"},
       {"Feed-forward", "time_in_feed_forward"}});
  const std::string& axis = points.front()->sweep.axis;
  Table table = {{axis, "Tokenizer", "Attention", "Feed-forward", "The rest"}};
  Json rows = Json::array();
  for (const BenchmarkRecord* record : points) {
    if (!IsFirstSubject(result, record->subject) ||
        !(CounterOf(*record, "time_in_tokenizer") > 0) ||
        !record->counters.contains("time_in_attention"))
      continue;
    table.rows.push_back({record->sweep.point});
    double rest = 1;
    const auto add = [&](const char* stage, double share) {
      rows.push_back({{"point", record->sweep.point},
                      {"stage", stage},
                      {"share", RoundForChart(share)}});
      table.rows.back().push_back(absl::StrFormat("%.2f%%", 100 * share));
      rest -= share;
    };
    for (const auto& [stage, counter] : kStages)
      add(stage, std::fmax(CounterOf(*record, counter), 0));
    add("The rest", std::max(rest, 0.0));
  }
  if (rows.empty()) return;
  constexpr char kTitle[] = "Where the time goes, by batch size";
  sections.push_back({{"title", kTitle},
                      {"chart", ChartView("timeSplit", kTitle,
                                          {{"rows", rows}, {"axis", axis}})},
                      {"note",
                       "Batching shares out the cost of a request and of "
                       "reading the weights. Attention and feed-forward cost "
                       "the same for each token in any batch, so speed stops "
                       "rising once they are all that is left."},
                      {"table", TableView(table)}});
}

void AddLoad(const Result& result, Json& sections) {
  Table table = {{"Subject", "Load", "Median latency", "Tail latency",
                  "Within the bound"}};
  Json rows = Json::array();
  const BenchmarkRecord* last = nullptr;
  for (const BenchmarkRecord& record : result.benchmarks) {
    for (const auto& [rate, median, tail, within_bound] : record.load_curve) {
      last = &record;
      const std::string name = NameWithPrecision(result, record.subject);
      rows.push_back({{"series", name},
                      {"rate", rate},
                      {"median", median},
                      {"tail", tail}});
      table.rows.push_back({name, FormatValue(rate, record.unit),
                            FormatValue(median, "s"), FormatValue(tail, "s"),
                            within_bound ? "yes" : "no"});
    }
  }
  if (last == nullptr) return;
  constexpr char kTitle[] = "Latency against load";
  sections.push_back(
      {{"title", kTitle},
       {"chart",
        ChartView("load", kTitle,
                  {{"rows", rows},
                   {"bound", result.settings.latency_bound},
                   {"tailName",
                    "p" + FormatCounter(*last, "tail_percentile", 1, "")}})},
       {"note", absl::StrCat("The peak load is the highest rate that keeps ",
                             last->conditions,
                             ". The tail latency is an upper limit on that "
                             "percentile, with 99% confidence.")},
       {"table", TableView(table)}});
}

}  // namespace

Json SweepSections(const Result& result) {
  Json sections = Json::array();
  AddLoad(result, sections);
  for (const Records& points : FindSweeps(result)) {
    sections.push_back({{"title", points.front()->sweep.title},
                        {"chart", SweepChart(result, points)},
                        {"note", ""},
                        {"table", TableView(SweepTable(result, points))}});
    AddTimeSplit(result, points, sections);
  }
  return sections;
}

}  // namespace esmark::internal::report
