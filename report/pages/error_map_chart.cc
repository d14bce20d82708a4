#include "report/pages/error_map_chart.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

namespace esmark {
namespace {

constexpr double kErrorMapWidth = 640;

double Round(double coordinate) { return std::round(coordinate * 10) / 10; }

// 0 is within budget, and each step is ten times further over. 5 is not finite.
int Shade(double share_of_budget) {
  if (!std::isfinite(share_of_budget)) return 5;
  if (share_of_budget <= 1) return 0;
  return static_cast<int>(
      std::min(std::ceil(std::log10(share_of_budget)), 4.0));
}

}  // namespace

Json ErrorMapChart(const ErrorMap& map) {
  const double tokens = std::max(
      1.0, std::accumulate(map.lengths.begin(), map.lengths.end(), 0.0));
  const double cell_width = kErrorMapWidth * map.tokens_per_cell / tokens;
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
  double start = 0;
  for (const int length : map.lengths) {
    chart["sequences"].push_back(
        {{"x", Round(kErrorMapWidth * start / tokens)}, {"tokens", length}});
    start += length;
  }
  return chart;
}

}  // namespace esmark
