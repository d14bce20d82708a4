#ifndef ESMARK_PERF_SERVING_PEAK_SEARCH_H_
#define ESMARK_PERF_SERVING_PEAK_SEARCH_H_

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "result/benchmark.h"

namespace esmark::perf {

// The percentile that a number of requests can show to be within a bound.
struct Tail {
  // The highest of p99 and p95 for which ten requests may be late, so that no
  // single hiccup decides. Otherwise p90, which needs 44 requests.
  static Tail SupportedBy(int requests);

  // The least bound that `latencies` meet. With 99% confidence, the percentile
  // is no higher.
  double Of(std::vector<double> latencies) const;

  int percentile = 0;
  int most_late = 0;
};

// Finds the highest rate whose tail is within the bound, by bisection.
class PeakSearch {
 public:
  // No queue can keep up with more than `capacity`.
  explicit PeakSearch(double capacity = 0) : capacity_(capacity) {}

  // Returns the rate to try next, or nothing once the peak is known within 5%.
  std::optional<double> NextRate() const;

  // Takes the outcome of that rate. Noise only ever slows a subject, and one
  // unlucky try would send a bisection far astray. So a failure that a hiccup
  // could explain is tried a second time.
  void Add(const LoadPoint& point, bool could_be_hiccup);

  // For when the subject has shown that it can serve more than was thought.
  void RaiseCapacity(double capacity) {
    capacity_ = std::max(capacity_, capacity);
  }
  double capacity() const { return capacity_; }

  // Zero if no rate was within the bound.
  double peak() const;

  // By rising rate. One that was tried twice has its better outcome.
  std::vector<LoadPoint> Curve() const;

 private:
  double capacity_;
  std::map<double, LoadPoint> points_;
  std::optional<double> to_retry_;
};

}  // namespace esmark::perf

#endif  // ESMARK_PERF_SERVING_PEAK_SEARCH_H_
