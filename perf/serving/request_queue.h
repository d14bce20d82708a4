// A queue in front of a subject that answers one request at a time.
//
// Latency is measured from when a request was due, not from when it was sent.
// Otherwise a stall would count against one request only, and not against all
// those that should have arrived during it. That error is known as coordinated
// omission.

#ifndef ESMARK_PERF_SERVING_REQUEST_QUEUE_H_
#define ESMARK_PERF_SERVING_REQUEST_QUEUE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/stopwatch.h"

namespace esmark::internal::perf {

// A clock that counts seconds from the start of an arrival schedule.
class QueueClock {
 public:
  virtual ~QueueClock() = default;

  virtual double Now() = 0;

  // Called only while the queue is empty. Now() is then at least `time`.
  virtual void WaitUntil(double time) = 0;
};

// Counts real time from its construction, except that WaitUntil() sleeps for at
// most 10 ms and skips the clock past the remainder. An idle subject is
// suspended, so the skipped time cannot affect any latency, and a light load
// takes no longer to measure than a heavy one.
class RealQueueClock final : public QueueClock {
 public:
  double Now() override { return stopwatch_.seconds() + skipped_; }
  void WaitUntil(double time) override;

 private:
  const Stopwatch stopwatch_;
  double skipped_ = 0;
};

struct Arrival {
  double due = 0;
  int64_t tokens = 0;
};

// Returns the times of `count` Poisson arrivals at `rate` a second. They are
// scaled so that the last is at exactly count / rate.
std::vector<double> PoissonTimes(size_t count, double rate, uint32_t seed);

// Serves `count` arrivals as one batch, starting at index `first`.
using ServeBatch = absl::FunctionRef<absl::Status(size_t first, size_t count)>;

// Serves `arrivals` in order, and returns the latency of each. A batch takes
// every arrival that is due, up to `batch_tokens`, and always at least one. The
// queue never waits for a batch to fill.
absl::StatusOr<std::vector<double>> RunQueue(absl::Span<const Arrival> arrivals,
                                             int64_t batch_tokens,
                                             QueueClock& clock,
                                             ServeBatch serve);

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_SERVING_REQUEST_QUEUE_H_
