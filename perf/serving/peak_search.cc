#include "perf/serving/peak_search.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "result/statistics.h"

namespace esmark::internal::perf {
namespace {

constexpr int kLeastAllowedLate = 10;
constexpr double kPeakResolution = 0.05;

// At this share of the capacity, hardly any request has to wait for another.
constexpr double kLightestLoad = 1.0 / 32;

}  // namespace

Tail Tail::SupportedBy(int requests) {
  Tail tail;
  for (const int percentile : {99, 95, 90}) {
    tail = {percentile, MaxSamplesOverBound(requests, percentile / 100.0)};
    if (tail.most_late >= kLeastAllowedLate) break;
  }
  return tail;
}

double Tail::Of(std::vector<double> latencies) const {
  std::ranges::sort(latencies, std::greater());
  return latencies.at(most_late);
}

std::optional<double> PeakSearch::NextRate() const {
  if (to_retry_) return to_retry_;
  const double low = peak();
  const auto failure = points_.upper_bound(low);
  const double high = failure == points_.end() ? capacity_ : failure->first;
  if (low > 0 ? high - low > kPeakResolution * low
              : high > kLightestLoad * capacity_)
    return (low + high) / 2;
  return std::nullopt;
}

void PeakSearch::Add(const LoadPoint& point, bool could_be_hiccup) {
  const auto [known, is_new] = points_.try_emplace(point.rate, point);
  if (point.tail_seconds < known->second.tail_seconds) known->second = point;
  to_retry_.reset();
  if (is_new && !point.within_bound && could_be_hiccup) to_retry_ = point.rate;
}

double PeakSearch::peak() const {
  double highest = 0;
  for (const auto& [rate, point] : points_) {
    if (point.within_bound) highest = rate;
  }
  return highest;
}

std::vector<LoadPoint> PeakSearch::Curve() const {
  std::vector<LoadPoint> curve;
  curve.reserve(points_.size());
  for (const auto& [rate, point] : points_) curve.push_back(point);
  return curve;
}

}  // namespace esmark::internal::perf
