#ifndef ESMARK_PERF_SERVING_PEAK_SEARCH_H_
#define ESMARK_PERF_SERVING_PEAK_SEARCH_H_

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "result/benchmark.h"

namespace esmark::internal::perf {

// The tail-latency percentile that a given number of requests can support, and
// how many of those requests may exceed the bound.
struct Tail {
  // Returns p99, or failing that p95, if `requests` are enough for ten of them
  // to be late, so that no single stall decides the outcome. Otherwise returns
  // p90, which needs 44 requests.
  static Tail SupportedBy(int requests);

  // Returns the lowest bound that `latencies` meet. With 99% confidence, the
  // true percentile is no higher.
  double Of(std::vector<double> latencies) const;

  int percentile = 0;
  int most_late = 0;
};

// Finds, by bisection, the highest arrival rate whose tail latency is within
// the bound.
class PeakSearch {
 public:
  // `capacity` is the subject's maximum throughput. No higher rate can be
  // sustained, so it is the upper end of the search.
  explicit PeakSearch(double capacity = 0) : capacity_(capacity) {}

  // Returns the rate to try next, or nothing once the peak is known within 5%.
  std::optional<double> NextRate() const;

  // Records the outcome of trying NextRate(). Noise only ever slows a subject,
  // and one unlucky try would send the bisection far astray, so a failure that
  // a brief stall could explain is tried a second time.
  void Add(const LoadPoint& point, bool could_be_hiccup);

  // Raises the upper end of the search, if `capacity` is higher.
  void RaiseCapacity(double capacity) {
    capacity_ = std::max(capacity_, capacity);
  }
  double capacity() const { return capacity_; }

  // Returns the highest rate that met the bound, or zero if none did.
  double peak() const;

  // Returns the points in order of rising rate. A rate that was tried twice has
  // its better outcome.
  std::vector<LoadPoint> Curve() const;

 private:
  double capacity_;
  std::map<double, LoadPoint> points_;
  std::optional<double> to_retry_;
};

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_SERVING_PEAK_SEARCH_H_
