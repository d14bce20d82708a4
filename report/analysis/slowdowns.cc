#include "report/analysis/slowdowns.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "result/statistics.h"

namespace esmark::report {
namespace {

// One run is weak evidence, so it must be this many times the threshold below
// the runs before it, and this many of their standard deviations.
constexpr double kThresholdsOfSuddenDrop = 3;
constexpr double kDeviationsOfSuddenDrop = 4;
constexpr size_t kRunsOfUsualLevel = 20;

std::optional<Slowdown> SuddenDrop(const Series& series, const Line& line,
                                   double threshold) {
  std::vector<double> levels;
  levels.reserve(line.points.size());
  for (const Line::Point& point : line.points)
    levels.push_back((series.lower_is_better ? -1 : 1) *
                     std::log(point.estimate.median));
  const size_t count = levels.size();
  const size_t start =
      std::max(line.shifts.empty() ? 0 : line.shifts.back().first,
               count - std::min(count, kRunsOfUsualLevel));
  // Finds the earliest run from which all were slow.
  for (size_t first = start + 1; first < count; ++first) {
    const std::vector<double> usual(levels.data() + start,
                                    levels.data() + first);
    const std::vector<double> recent(levels.data() + first,
                                     levels.data() + count);
    const double least_drop =
        std::max(std::log1p(kThresholdsOfSuddenDrop * threshold),
                 kDeviationsOfSuddenDrop * RobustDeviation(usual));
    if (Median(usual) - std::ranges::max(recent) > least_drop)
      return Slowdown{line.points[first - 1].run, line.points[first].run,
                      std::exp(Median(recent) - Median(usual))};
  }
  return std::nullopt;
}

std::optional<Slowdown> LastingDrop(const Line& line, double threshold) {
  // Follows the speed since the line was last at its best.
  std::optional<Slowdown> drop;
  for (const auto& [first, ratio] : line.shifts) {
    if (!drop)
      drop = {line.points[first - 1].run, line.points[first].run, 1, true};
    drop->ratio *= ratio;
    if (drop->ratio * (1 + threshold) > 1) drop.reset();
  }
  return drop;
}

}  // namespace

std::optional<Slowdown> PresentSlowdown(const Series& series, const Line& line,
                                        double threshold) {
  const std::optional<Slowdown> sudden = SuddenDrop(series, line, threshold);
  return sudden ? sudden : LastingDrop(line, threshold);
}

}  // namespace esmark::report
