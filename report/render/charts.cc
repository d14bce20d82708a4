#include "report/render/charts.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "report/render/text.h"
#include "result/statistics.h"

namespace esmark {
namespace {

constexpr double kPlotWidth = 640;
constexpr double kPlotHeight = 200;

double Round(double coordinate) { return std::round(coordinate * 10) / 10; }

// 0 is within budget, and each step is ten times further over. 5 is not finite.
int Shade(double share_of_budget) {
  if (!std::isfinite(share_of_budget)) return 5;
  if (share_of_budget <= 1) return 0;
  return static_cast<int>(
      std::min(std::ceil(std::log10(share_of_budget)), 4.0));
}

using Curve = std::map<int, const BenchmarkRecord*>;  // By batch size.

Json TimeSplit(const Curve& curve) {
  Json rows = Json::array();
  for (const auto& [size, record] : curve) {
    if (!record->counters.contains("time_in_attention")) continue;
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

Json BatchChart(const Result& result, const std::string& model,
                const std::map<std::string, Curve>& curves) {
  std::set<int> sizes;
  double top = 0;
  for (const auto& [subject, curve] : curves) {
    for (const auto& [size, record] : curve) {
      sizes.insert(size);
      top = std::max(top, 1.1 * Median(Values(*record)));
    }
  }
  const auto x = [&](int size) {
    return Round(kPlotWidth * std::log(size) /
                 std::log(std::max(2, *sizes.rbegin())));
  };
  const auto y = [&](double value) {
    return Round(kPlotHeight * (1 - value / top));
  };

  Json chart = {
      {"model", model}, {"lines", Json::array()}, {"split", Json::array()}};
  for (const int size : sizes)
    chart["x_ticks"].push_back({{"x", x(size)}, {"label", size}});
  for (const double share : {0.0, 0.3, 0.6, 0.9}) {
    chart["y_ticks"].push_back(
        {{"y", y(share * top)}, {"label", FormatValue(share * top, "")}});
  }
  for (const SubjectRecord& subject : result.subjects) {
    if (!curves.contains(subject.label)) continue;
    Json line = {{"subject", subject.label}};
    for (const auto& [size, record] : curves.at(subject.label)) {
      line["points"].push_back(
          {{"x", x(size)}, {"y", y(Median(Values(*record)))}});
    }
    if (chart["lines"].empty())
      chart["split"] = TimeSplit(curves.at(subject.label));
    chart["lines"].push_back(line);
  }
  return chart;
}

}  // namespace

Json ErrorMapChart(const ErrorMap& map) {
  const double tokens =
      std::max(1, std::reduce(map.lengths.begin(), map.lengths.end()));
  const double cell_width = kPlotWidth * map.tokens_per_cell / tokens;
  const int row_height = map.cells.size() > 16 ? 11 : 20;
  Json chart = {{"model", map.model},
                {"row_height", row_height},
                {"height", row_height * map.cells.size()},
                {"rows", Json::array()},
                {"sequences", Json::array()}};
  for (size_t row = 0; row < std::min(map.layers.size(), map.cells.size());
       ++row) {
    const std::vector<double>& cells = map.cells[row];
    Json runs = Json::array();
    for (size_t first = 0, end = 0; first < cells.size(); first = end) {
      while (end < cells.size() && Shade(cells[end]) == Shade(cells[first]))
        ++end;
      runs.push_back(
          {{"x", Round(cell_width * static_cast<double>(first))},
           {"width", Round(cell_width * static_cast<double>(end - first))},
           {"shade", Shade(cells[first])}});
    }
    chart["rows"].push_back(
        {{"layer", map.layers[row]}, {"y", row * row_height}, {"runs", runs}});
  }
  int start = 0;
  for (const int length : map.lengths) {
    chart["sequences"].push_back(
        {{"x", Round(kPlotWidth * start / tokens)}, {"tokens", length}});
    start += length;
  }
  return chart;
}

Json BatchCharts(const Result& result) {
  std::map<std::string, std::map<std::string, Curve>> by_model;
  for (const BenchmarkRecord& record : result.benchmarks) {
    const std::vector<std::string> parts = absl::StrSplit(record.id, '/');
    if (int size = 0; parts.size() == 3 && parts[0] == "batch" &&
                      absl::SimpleAtoi(parts[2], &size) && size > 0) {
      by_model[parts[1]][record.subject][size] = &record;
    }
  }
  Json charts = Json::array();
  for (const auto& [model, curves] : by_model)
    charts.push_back(BatchChart(result, model, curves));
  return charts;
}

}  // namespace esmark
