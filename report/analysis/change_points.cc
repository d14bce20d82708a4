// Outliers are replaced by the local median, and the series is split into the
// constant segments that fit best, with a penalty for each cut. Then cuts are
// dropped, weakest first, until every remaining one is both large and
// significant.

#include "report/analysis/change_points.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

constexpr size_t kShortestStretch = 3;
constexpr size_t kDriftLag = 3;
// The ratio of a median's variance to a mean's.
constexpr double kCostOfMedians = std::numbers::pi / 2;
constexpr double kFalseChangePoints = 0.05;
constexpr double kLeastNoise = 0.003;
// Limiting a segment's length keeps the search linear in the number of runs.
// The cuts that this forces are dropped later.
constexpr size_t kLongestStretch = 2000;

std::vector<double> Part(absl::Span<const double> values, size_t first,
                         size_t end) {
  return {values.begin() + first, values.begin() + end};
}

// Estimates a run's standard deviation from the differences between runs that
// are `lag` apart. A few change points barely affect the estimate.
double NoiseOf(absl::Span<const double> levels, size_t lag = 1) {
  std::vector<double> steps(levels.size() - lag);
  for (size_t i = 0; i < steps.size(); ++i)
    steps[i] = levels[i + lag] - levels[i];
  return std::max(kLeastNoise,
                  RobustDeviation(std::move(steps)) / std::numbers::sqrt2);
}

std::vector<double> WithoutOutliers(absl::Span<const double> levels,
                                    double noise) {
  constexpr size_t kWindow = 2 * kShortestStretch - 1;
  std::vector<double> tamed(levels.size());
  for (size_t i = 0; i < levels.size(); ++i) {
    const size_t first =
        std::min(i - std::min(i, kWindow / 2), levels.size() - kWindow);
    const double median = Median(Part(levels, first, first + kWindow));
    tamed[i] = std::abs(levels[i] - median) > 3 * noise ? median : levels[i];
  }
  return tamed;
}

// Returns the segment boundaries, from 0 to values.size(), that minimise the
// squared error plus `price` for each segment.
std::vector<size_t> Partition(const std::vector<double>& values, double price) {
  std::vector<double> sums(values.size() + 1);
  std::partial_sum(values.begin(), values.end(), sums.begin() + 1);
  std::vector<std::pair<double, size_t>> best(sums.size(), {HUGE_VAL, 0});
  best[0].first = 0;
  for (size_t end = kShortestStretch; end < sums.size(); ++end) {
    for (size_t first = end - std::min(end, kLongestStretch);
         first + kShortestStretch <= end; ++first) {
      // The sum of squares is omitted: it is the same for every partition.
      const double sum = sums[end] - sums[first];
      best[end] =
          std::min(best[end], {best[first].first + price -
                                   sum * sum / static_cast<double>(end - first),
                               first});
    }
  }
  std::vector<size_t> bounds = {values.size()};
  while (bounds.back() > 0) bounds.push_back(best[bounds.back()].second);
  std::ranges::reverse(bounds);
  return bounds;
}

// Returns the long-run variance (the variance of a segment's mean times its
// length) of a series whose neighbouring values have `correlation`.
double Ar1LongRunVariance(double variance, double correlation) {
  correlation = std::clamp(correlation, 0.0, 0.9);
  return variance * (1 + correlation) / (1 - correlation);
}

// Estimates the long-run variance from the residuals within the segments.
double LongRunVariance(const std::vector<double>& values,
                       const std::vector<size_t>& bounds) {
  double squares = 0;
  double products = 0;
  for (size_t i = 1; i < bounds.size(); ++i) {
    const double mean = Mean(Part(values, bounds[i - 1], bounds[i]));
    for (size_t run = bounds[i - 1]; run < bounds[i]; ++run) {
      squares += std::pow(values[run] - mean, 2);
      if (run > bounds[i - 1])
        products += (values[run] - mean) * (values[run - 1] - mean);
    }
  }
  if (squares == 0) return 0;
  return Ar1LongRunVariance(
      squares / static_cast<double>(values.size() - bounds.size() + 1),
      products / squares);
}

}  // namespace

std::vector<Shift> FindShifts(absl::Span<const double> levels,
                              const ChangeRule& rule) {
  if (levels.size() < 2 * kShortestStretch) return {};
  const double noise = NoiseOf(levels);
  const std::vector<double> tamed = WithoutOutliers(levels, noise);
  // The squared z-score that no cut in any series should reach by chance.
  const double surprise =
      2 * std::log(static_cast<double>(levels.size()) *
                   std::max(1, rule.comparisons) / kFalseChangePoints);
  std::vector<size_t> bounds = Partition(tamed, surprise * noise * noise);
  // Segments that were fitted to the machine's drift hide that drift, so it is
  // also estimated independently of them.
  const double wide = std::max(
      noise,
      NoiseOf(levels, std::clamp<size_t>(levels.size() / 10, 1, kDriftLag)));
  const double variance_with_drift =
      Ar1LongRunVariance(wide * wide, 1 - std::pow(noise / wide, 2));
  for (;;) {
    const double variance =
        kCostOfMedians *
        std::max(variance_with_drift, LongRunVariance(tamed, bounds));
    std::vector<Shift> shifts;
    std::pair<double, size_t> weakest = {1, 0};
    for (size_t i = 1; i + 1 < bounds.size(); ++i) {
      const std::vector<double> before = Part(levels, bounds[i - 1], bounds[i]);
      const std::vector<double> after = Part(levels, bounds[i], bounds[i + 1]);
      const double step = Median(after) - Median(before);
      const double chance = std::sqrt(surprise * variance *
                                      (1 / static_cast<double>(before.size()) +
                                       1 / static_cast<double>(after.size())));
      weakest = std::min(
          weakest,
          {std::abs(step) / std::max(chance, std::log1p(rule.threshold)), i});
      shifts.push_back({bounds[i], std::exp(step)});
    }
    if (weakest.second == 0) return shifts;
    bounds.erase(bounds.begin() + static_cast<ptrdiff_t>(weakest.second));
  }
}

}  // namespace esmark::internal::report
