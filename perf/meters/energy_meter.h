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

namespace esmark::internal::perf {

// Measures the total energy of the CPUs and of a run's GPUs, including what
// other processes use.
class EnergyMeter {
 public:
  // Meters the GPUs that `gpus` is watching at this moment. If any counter is
  // readable, the constructor takes two seconds to measure idle power, so no
  // subject may be running. `gpus` must outlive the meter. If the subjects'
  // `device` has no energy counter, nothing is measured.
  EnergyMeter(absl::StatusOr<RaplCounter> rapl, GpuMonitor& gpus,
              const std::string& device);

  const EnergyRecord& record() const { return record_; }

  // Returns the cumulative energy, or NaN if nothing is being measured.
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

// Adds the counter joules_per_million_tokens to `record`, unless `joules` is
// not positive or `seconds` is too short for the energy counters to resolve.
void AddEnergy(double joules, double seconds, double tokens,
               BenchmarkRecord& record);

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_METERS_ENERGY_METER_H_
