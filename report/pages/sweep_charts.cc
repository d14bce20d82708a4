#include "report/pages/sweep_charts.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_format.h"
#include "report/text/phrases.h"
#include "result/statistics.h"

namespace esmark {
namespace {

constexpr double kPlotWidth = 640;
constexpr double kPlotHeight = 200;

struct Point {
  std::string label;
  std::string curve;
  const BenchmarkRecord* record;
};

// Returns the points of each sweep, in the order of the run.
std::vector<std::vector<Point>> FindSweeps(const Result& result) {
  std::vector<std::vector<Point>> sweeps;
  std::map<std::string, size_t> indices;
  for (const BenchmarkRecord& record : result.benchmarks) {
    const SweepPoint& place = record.sweep;
    if (place.sweep.empty() || !(Median(Values(record)) > 0)) continue;
    const auto [index, is_new] =
        indices.try_emplace(place.sweep, sweeps.size());
    if (is_new) sweeps.emplace_back();
    sweeps[index->second].push_back(
        {place.point,
         record.subject + (place.curve.empty() ? "" : ", " + place.curve),
         &record});
  }
  return sweeps;
}

// Returns the index of `name` in `names`, to which it is added if it is new.
size_t IndexIn(std::vector<std::string>& names, const std::string& name) {
  if (!absl::c_linear_search(names, name)) names.push_back(name);
  return absl::c_find(names, name) - names.begin();
}

Json Plot(const std::vector<Point>& points, double top) {
  std::vector<std::string> labels;
  std::vector<std::string> curves;
  for (const Point& point : points) IndexIn(labels, point.label);
  const auto x = [&](size_t index) {
    return std::round(kPlotWidth * (static_cast<double>(index) + 0.5) /
                      static_cast<double>(labels.size()));
  };
  const auto y = [&](double value) {
    return std::round(kPlotHeight * (1 - value / top / 1.1));
  };
  Json plot;
  for (size_t i = 0; i < labels.size(); ++i)
    plot["x_ticks"].push_back({{"x", x(i)}, {"label", labels[i]}});
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0})
    plot["y_ticks"].push_back(
        {{"y", y(share * top)}, {"label", FormatValue(share * top, "")}});
  for (const Point& point : points) {
    Json& line = plot["lines"][IndexIn(curves, point.curve)];
    const Estimate estimate = EstimateMedian(Values(*point.record));
    line["name"] = point.curve;
    line["points"].push_back({{"x", x(IndexIn(labels, point.label))},
                              {"y", y(estimate.median)},
                              {"low", y(estimate.low)},
                              {"high", y(std::min(estimate.high, 1.1 * top))}});
  }
  return plot;
}

bool TookText(const BenchmarkRecord& record) {
  const auto tokenizer = record.counters.find("time_in_tokenizer");
  return tokenizer != record.counters.end() && tokenizer->second > 0 &&
         record.counters.contains("time_in_attention");
}

// For a sweep from text to vectors: how the first subject spent its time.
Json TimeSplit(const Result& result, const std::vector<Point>& points) {
  Json rows = Json::array();
  for (const auto& [size, curve, record] : points) {
    if (!IsOwn(result, record->subject) || !TookText(*record)) continue;
    Json shares = Json::array();
    double rest = 1;
    for (const char* stage :
         {"time_in_tokenizer", "time_in_attention", "time_in_feed_forward"}) {
      const double share =
          record->counters.contains(stage) ? record->counters.at(stage) : 0;
      shares.push_back(absl::StrFormat("%.2f", 100 * share));
      rest -= share;
    }
    shares.push_back(absl::StrFormat("%.2f", 100 * rest));
    rows.push_back({{"size", size}, {"shares", shares}});
  }
  return rows;
}

}  // namespace

Json SweepCharts(const Result& result) {
  Json charts = Json::array();
  for (const std::vector<Point>& points : FindSweeps(result)) {
    const SweepPoint& sweep = points.front().record->sweep;
    double top = 0;
    for (const Point& point : points)
      top = std::max(top, Median(Values(*point.record)));
    Json chart = {{"title", sweep.title}, {"rows", Json::array()}};
    if (sweep.ordered) chart["plot"] = Plot(points, top);
    chart["split"] = TimeSplit(result, points);
    for (const auto& [label, curve, record] : points) {
      if (!chart["split"].empty()) break;
      const double median = Median(Values(*record));
      chart["rows"].push_back(
          {{"label", label},
           {"curve", curve},
           {"value", FormatValue(median, record->unit)},
           {"percent", std::round(100 * median / top)},
           {"efficiency",
            FormatCounter(*record, "parallel_efficiency", 100, "%")},
           {"ceiling", FormatCounter(*record, "ceiling_efficiency", 100, "%")},
           {"saturates", record->counters.contains("saturating_batch_size")},
           {"spoiled_by", record->spoiled_by}});
    }
    charts.push_back(std::move(chart));
  }
  return charts;
}

}  // namespace esmark
