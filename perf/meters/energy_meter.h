#ifndef ESMARK_PERF_METERS_ENERGY_METER_H_
#define ESMARK_PERF_METERS_ENERGY_METER_H_

#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "hw/gpu/monitor.h"
#include "hw/rapl.h"
#include "result/benchmark.h"

namespace esmark::perf {

// The energy of the CPUs and of a run's GPUs together, whoever uses them.
class EnergyMeter {
 public:
  // Takes the GPUs that `gpus` watches now. If anything can be read, this takes
  // two seconds to measure the idle power, so no subject may be running. `gpus`
  // must outlive the meter. If the subjects' `device` has no counter, nothing
  // is measured.
  EnergyMeter(absl::StatusOr<RaplCounter> rapl, GpuMonitor& gpus,
              const std::string& device);

  const EnergyRecord& record() const { return record_; }

  // Returns a running total, or NaN if there is none.
  double ReadJoules();

 private:
  void ReadBeforeCountersWrap(const std::stop_token& stop);

  std::mutex mutex_;  // Guards `rapl_`.
  absl::StatusOr<RaplCounter> rapl_;
  GpuMonitor& gpus_;
  std::vector<std::string> metered_gpus_;
  EnergyRecord record_;
  std::jthread reader_;
};

// Adds the counter joules_per_million_tokens, if the rounds used `joules` over
// enough `seconds` for the counters to resolve it.
void AddEnergy(double joules, double seconds, double tokens,
               BenchmarkRecord& record);

}  // namespace esmark::perf

#endif  // ESMARK_PERF_METERS_ENERGY_METER_H_
