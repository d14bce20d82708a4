#include "report/analysis/best_settings.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "result/statistics.h"

namespace esmark::internal::report {

std::vector<std::string> BestSettings(const Result& result) {
  constexpr double kAsGoodAsFastest = 0.98;
  std::vector<std::string> sweeps;
  std::map<std::string, std::vector<const BenchmarkRecord*>> candidates;
  for (const BenchmarkRecord* record : BenchmarksOfFirstSubject(result)) {
    if (record->sweep.flags.empty()) continue;
    if (!candidates.contains(record->sweep.sweep))
      sweeps.push_back(record->sweep.sweep);
    candidates[record->sweep.sweep].push_back(record);
  }
  const auto speed = [](const BenchmarkRecord* record) {
    return Median(Values(*record));
  };
  std::vector<std::string> best;
  for (const std::string& sweep : sweeps) {
    const std::vector<const BenchmarkRecord*>& points = candidates[sweep];
    const double fastest = speed(std::ranges::max(points, {}, speed));
    const auto chosen =
        std::ranges::find_if(points, [&](const BenchmarkRecord* point) {
          return speed(point) >= kAsGoodAsFastest * fastest;
        });
    if (points.size() > 1 && chosen != points.end())
      best.push_back((*chosen)->sweep.flags);
  }
  return best;
}

}  // namespace esmark::internal::report
