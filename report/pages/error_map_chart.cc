#include <algorithm>
#include <cstddef>
#include <vector>

#include "report/pages/page.h"
#include "report/pages/report_charts.h"

namespace esmark::internal::report {

Json ErrorMapChart(const ErrorMap& map) {
  Json rows = Json::array();
  for (size_t i = 0; i < std::min(map.layers.size(), map.cells.size()); ++i) {
    std::vector<double> shares(map.cells[i].size());
    std::ranges::transform(map.cells[i], shares.begin(), RoundForChart);
    rows.push_back({{"layer", map.layers[i]}, {"shares", shares}});
  }
  return ChartView("errorMap", "Error by layer and position",
                   {{"layers", rows},
                    {"lengths", map.lengths},
                    {"tokensPerCell", map.tokens_per_cell}});
}

}  // namespace esmark::internal::report
