#include "result/statistics.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "boost/math/distributions/binomial.hpp"
#include "boost/math/distributions/students_t.hpp"

namespace esmark::internal {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Returns each value's rank minus the mean rank.
std::vector<double> CentredRanks(absl::Span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto ties = std::ranges::equal_range(sorted, value);
    const auto below = ties.begin() - sorted.begin();
    const auto above = sorted.end() - ties.end();
    ranks.push_back(static_cast<double>(below - above) / 2);
  }
  return ranks;
}

double Dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

double Mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) /
         static_cast<double>(values.size());
}

double Median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return kNan;
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2],
                       values[values.size() / 2]);
}

double Quantile(std::vector<double> values, double share) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return kNan;
  const double rank =
      std::ceil(share * static_cast<double>(values.size()) - 1e-9);
  const auto chosen =
      values.begin() + std::max<int64_t>(std::llround(rank), 1) - 1;
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

double RobustDeviation(std::vector<double> values) {
  constexpr double kForNormal = 1.4826;
  const double median = Median(values);
  for (double& value : values) value = std::abs(value - median);
  return kForNormal * Median(std::move(values));
}

double StudentQuantile(double freedom, double tail) {
  return boost::math::quantile(
      boost::math::complement(boost::math::students_t(freedom), tail));
}

double MedianRatio(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> ratios(std::min(a.size(), b.size()));
  for (size_t i = 0; i < ratios.size(); ++i) ratios[i] = a[i] / b[i];
  return Median(std::move(ratios));
}

int MaxSamplesOverBound(int count, double share) {
  const boost::math::binomial beyond(count, 1 - share);
  int allowed = -1;
  while (boost::math::cdf(beyond, allowed + 1) < 0.01) ++allowed;
  return allowed;
}

Estimate EstimateMedian(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return {kNan, kNan, kNan};
  std::ranges::sort(values);
  const size_t count = values.size();
  // The number of values below the true median is binomial.
  const boost::math::binomial below(static_cast<double>(count), 0.5);
  size_t trimmed = 0;
  while (boost::math::cdf(below, trimmed + 1) <= 0.025) ++trimmed;
  return {.median = Median(values),
          .low = values[trimmed],
          .high = values[count - 1 - trimmed]};
}

std::vector<double> Values(const BenchmarkRecord& record) {
  std::vector<double> values;
  values.reserve(record.samples.size());
  for (const Sample& sample : record.samples) values.push_back(sample.value);
  return values;
}

BenchmarkRecord PairedSpeedups(const BenchmarkRecord& ours,
                               const BenchmarkRecord& theirs) {
  std::map<int, double> by_round;
  for (const Sample& sample : theirs.samples) {
    by_round[sample.round] = sample.value;
  }
  BenchmarkRecord speedups = {.better = "higher"};
  for (Sample sample : ours.samples) {
    const auto other = by_round.find(sample.round);
    if (other == by_round.end()) continue;
    sample.value = ours.better == "lower" ? other->second / sample.value
                                          : sample.value / other->second;
    speedups.samples.push_back(sample);
  }
  return speedups;
}

double Spearman(absl::Span<const double> a, absl::Span<const double> b) {
  const auto finite = [](double value) { return std::isfinite(value); };
  if (!std::ranges::all_of(a, finite) || !std::ranges::all_of(b, finite)) {
    return kNan;
  }
  const std::vector<double> x = CentredRanks(a);
  const std::vector<double> y = CentredRanks(b);
  return Dot(x, y) / std::sqrt(Dot(x, x) * Dot(y, y));
}

}  // namespace esmark::internal
