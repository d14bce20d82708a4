// Statistics for timings, which have heavy tails.

#ifndef ESMARK_RESULT_STATISTICS_H_
#define ESMARK_RESULT_STATISTICS_H_

#include <vector>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::internal {

// Both return NaN if `values` is empty.
double Mean(const std::vector<double>& values);
double Median(std::vector<double> values);

// Returns the median of a[i] / b[i], over the indices that both have.
double MedianRatio(const std::vector<double>& a, const std::vector<double>& b);

// Returns the nearest-rank quantile: the smallest value such that the fraction
// `share` of the values are at or below it. Returns NaN if there are no values.
double Quantile(std::vector<double> values, double share);

// Returns an estimate of the standard deviation from the median absolute
// deviation (MAD), which is robust to outliers.
double RobustDeviation(std::vector<double> values);

// Returns the value that Student's t, with `freedom` degrees of freedom,
// exceeds with probability `tail`.
double StudentQuantile(double freedom, double tail);

// Implements MLPerf's early stopping rule. Returns how many of `count` samples
// may exceed a bound while still showing, with 99% confidence, that the
// fraction `share` of the population is within it. Returns -1 if there are too
// few samples to show that at all.
int MaxSamplesOverBound(int count, double share);

// A sample median with its 95% confidence interval. With fewer than six values
// no such interval exists, and `low` and `high` are the minimum and maximum.
struct Estimate {
  double median = 0;
  double low = 0;
  double high = 0;
};
Estimate EstimateMedian(std::vector<double> values);

std::vector<double> Values(const BenchmarkRecord& record);

// Returns the speedup of `ours` over `theirs` in each round that both ran. The
// returned record holds the matching samples of `ours`, with each value
// replaced by the speedup.
BenchmarkRecord PairedSpeedups(const BenchmarkRecord& ours,
                               const BenchmarkRecord& theirs);

// Returns Spearman's rank correlation of two series of equal length. Ties share
// their mean rank. Returns NaN if any value is not finite, or if a series is
// constant.
double Spearman(absl::Span<const double> a, absl::Span<const double> b);

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_STATISTICS_H_
