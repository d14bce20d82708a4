#include "perf/serving/request_queue.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace esmark::internal::perf {

void RealQueueClock::WaitUntil(double time) {
  constexpr double kLongestSleep = 0.01;
  const double wait = time - Now();
  skipped_ += std::max(wait - kLongestSleep, 0.0);
  std::this_thread::sleep_for(
      std::chrono::duration<double>(std::min(wait, kLongestSleep)));
}

std::vector<double> PoissonTimes(size_t count, double rate, uint32_t seed) {
  // Avoid std::exponential_distribution, whose values differ between libraries.
  std::mt19937 random(seed);
  std::vector<double> times(count);
  double last = 0;
  for (double& time : times)
    time = last -= std::log1p(-0x1p-32 * static_cast<double>(random()));
  for (double& time : times) time *= static_cast<double>(count) / rate / last;
  return times;
}

absl::StatusOr<std::vector<double>> RunQueue(absl::Span<const Arrival> arrivals,
                                             int64_t batch_tokens,
                                             QueueClock& clock,
                                             ServeBatch serve) {
  std::vector<double> latencies;
  latencies.reserve(arrivals.size());
  for (size_t first = 0; first < arrivals.size(); first = latencies.size()) {
    if (clock.Now() < arrivals[first].due) clock.WaitUntil(arrivals[first].due);
    const double start = clock.Now();
    size_t end = first + 1;
    for (int64_t tokens = arrivals[first].tokens;
         end < arrivals.size() && arrivals[end].due <= start; ++end) {
      tokens += arrivals[end].tokens;
      if (tokens > batch_tokens) break;
    }
    ABSL_RETURN_IF_ERROR(serve(first, end - first));
    const double answered = clock.Now();
    for (size_t i = first; i < end; ++i)
      latencies.push_back(answered - arrivals[i].due);
  }
  return latencies;
}

}  // namespace esmark::internal::perf
