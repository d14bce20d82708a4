// A queue in front of a subject that answers one request at a time.
//
// Latency counts from when a request was due, and not from when it was sent.
// Otherwise a stall would delay one request, and hide all those that should
// have arrived during it. That error is known as coordinated omission.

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

namespace esmark::perf {

// Tells seconds from the start of a schedule.
class QueueClock {
 public:
  virtual ~QueueClock() = default;

  virtual double Now() = 0;

  // Called only while the queue is empty. Now() is then at least `time`.
  virtual void WaitUntil(double time) = 0;
};

// Real time from its construction, except that it sleeps through at most 10 ms
// of a wait and skips the rest. A subject with nothing to do is suspended, so
// no latency depends on the rest, and a light load takes no longer to measure
// than a heavy one.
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

// Serves `count` arrivals from `first` on, as one batch.
using ServeBatch = absl::FunctionRef<absl::Status(size_t first, size_t count)>;

// Serves `arrivals` in their order, and returns the latency of each. A batch is
// all that is due, up to `batch_tokens`, and one arrival at least. Nothing
// waits for a batch to fill.
absl::StatusOr<std::vector<double>> RunQueue(absl::Span<const Arrival> arrivals,
                                             int64_t batch_tokens,
                                             QueueClock& clock,
                                             ServeBatch serve);

}  // namespace esmark::perf

#endif  // ESMARK_PERF_SERVING_REQUEST_QUEUE_H_
