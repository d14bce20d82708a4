// Statistics for timings, which have heavy tails.

#ifndef ESMARK_RESULT_STATISTICS_H_
#define ESMARK_RESULT_STATISTICS_H_

#include <vector>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark {

// Both return NaN for no values.
double Mean(const std::vector<double>& values);
double Median(std::vector<double> values);

// The median of a[i] / b[i], over the rounds that both have.
double MedianRatio(const std::vector<double>& a, const std::vector<double>& b);

// The least value that `share` of the values do not exceed. NaN for none.
double Quantile(std::vector<double> values, double share);

// The standard deviation, as the median distance from the median gives it.
// Outliers do not move it.
double RobustDeviation(std::vector<double> values);

// The value that Student's t exceeds with probability `tail`.
double StudentQuantile(double freedom, double tail);

// MLPerf's rule of early stopping. Returns how many of `count` values may
// exceed a bound, if they are to show with 99% confidence that `share` of all
// values do not. It is -1 if there are too few values to show that at all.
int MostAllowedBeyond(int count, double share);

// A median, and an interval that holds the true one with 95% confidence. With
// fewer than six values no such interval exists, and this is their range.
struct Estimate {
  double median = 0;
  double low = 0;
  double high = 0;
};
Estimate EstimateMedian(std::vector<double> values);

std::vector<double> Values(const BenchmarkRecord& record);

// How many times as fast `ours` was as `theirs`, in each round that both ran.
// The record has those samples of `ours`, with the speedups as their values.
BenchmarkRecord PairedSpeedups(const BenchmarkRecord& ours,
                               const BenchmarkRecord& theirs);

// Spearman's rank correlation of two series of one length. Ties share their
// mean rank. NaN if any value is not finite, or a series is constant.
double Spearman(absl::Span<const double> a, absl::Span<const double> b);

}  // namespace esmark

#endif  // ESMARK_RESULT_STATISTICS_H_
