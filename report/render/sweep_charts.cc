#include "report/render/sweep_charts.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "report/render/text.h"
#include "result/statistics.h"

namespace esmark {
namespace {

constexpr double kPlotWidth = 640;
constexpr double kPlotHeight = 200;

struct Kind {
  std::string_view name;
  std::string_view title;
  bool is_ordered;  // Whether a line through its points means anything.
};

constexpr auto kKinds = std::to_array<Kind>({
    {"text-batch", "Tokens a second by batch size", true},
    {"threads", "Scaling by threads", true},
    {"placement", "Scaling by placement", false},
    {"engines", "One wide engine against several narrow ones", true},
    {"batch", "Scaling by batch size", true},
    {"length", "Scaling by sequence length", true},
    {"size", "Scaling by model size", true},
    {"devices", "Scaling by devices", true},
    {"oversubscription", "More threads than CPUs", true},
    {"neighbour", "Spinning against sleeping, beside a busy neighbour", false},
    {"pipeline", "A worker pipeline, with healthy and collapsed affinity",
     false},
});

struct Point {
  std::string label;
  std::string curve;
  const BenchmarkRecord* record;
};

// By the index of the kind, and the model.
using Sweeps = std::map<std::pair<size_t, std::string>, std::vector<Point>>;

Sweeps FindSweeps(const Result& result) {
  Sweeps sweeps;
  for (const BenchmarkRecord& record : result.benchmarks) {
    std::vector<std::string> parts = absl::StrSplit(record.id, '/');
    if (parts.size() < 3 || !(Median(Values(record)) > 0)) continue;
    if (parts[0] == "batch")
      parts = {"scaling", parts[1], "text-batch", parts[2]};
    if (parts[0] != "scaling" && parts[0] != "contention") continue;
    const auto* kind = std::ranges::find(kKinds, parts[2], &Kind::name);
    if (kind == kKinds.end()) continue;
    if (kind->name == "size")
      parts.insert(parts.begin() + 3, std::exchange(parts[1], ""));
    if (parts.size() < 4) continue;
    sweeps[{kind - kKinds.begin(), parts[1]}].push_back(
        {parts[3], record.subject + (parts.size() > 4 ? ", one thread" : ""),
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

Json TimeSplit(const Result& result, const std::vector<Point>& points) {
  Json rows = Json::array();
  for (const auto& [size, curve, record] : points) {
    if (!IsOwn(result, record->subject) ||
        !record->counters.contains("time_in_attention"))
      continue;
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
  for (const auto& [key, points] : FindSweeps(result)) {
    const auto& [index, model] = key;
    const Kind& kind = kKinds[index];
    double top = 0;
    for (const Point& point : points)
      top = std::max(top, Median(Values(*point.record)));
    Json chart = {
        {"title", absl::StrCat(kind.title, model.empty() ? "" : ", ", model)},
        {"rows", Json::array()},
        {"split", Json::array()}};
    if (kind.is_ordered) chart["plot"] = Plot(points, top);
    if (kind.name == "text-batch") chart["split"] = TimeSplit(result, points);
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
