#include "perf/meters/interference.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"

namespace esmark::internal::perf {
namespace {

// Interference counts above this share of the time, because a regression gate
// would mistake that much for a real change.
constexpr double kInterferenceThreshold = 0.05;
// The driver's total of thermal throttling time can creep up even on a GPU that
// is not hot, so smaller shares are ignored.
constexpr double kLeastThermalShare = 0.01;

double Fraction(double part, double whole) {
  return whole > 0 ? part / whole : 0;
}

double Throttled(const Disturbance& seen) {
  return Fraction(seen.throttled_seconds,
                  seen.running_seconds + seen.throttled_seconds);
}
double Stolen(const Disturbance& seen) {
  return Fraction(seen.stolen_seconds, seen.cpu_seconds);
}
double Waiting(const Disturbance& seen) {
  return Fraction(seen.waiting_seconds,
                  seen.running_seconds + seen.waiting_seconds);
}

}  // namespace

std::map<std::string, double> DisturbanceCounters(const Disturbance& seen,
                                                  double seconds) {
  // Nothing could be read. Zeros would wrongly claim there was no interference.
  if (seen.cpu_seconds == 0 && seen.running_seconds == 0) return {};
  return {{"throttled_share", Throttled(seen)},
          {"steal_share", Stolen(seen)},
          {"waiting_share", Waiting(seen)},
          {"context_switches_per_second", Fraction(seen.preemptions, seconds)},
          {"thermal_throttles", seen.thermal_throttle_events}};
}

std::vector<std::string> FindInterference(const Disturbance& seen,
                                          bool crowded) {
  std::vector<std::string> causes;
  const auto add = [&](double share, std::string_view what) {
    if (share > kInterferenceThreshold)
      causes.push_back(absl::StrFormat("%s (%.0f%%)", what, 100 * share));
  };
  add(Stolen(seen), "steal time");
  if (!crowded) {
    add(Throttled(seen), "the CPU quota");
    add(Waiting(seen), "waiting for a CPU");
  }
  if (seen.thermal_throttle_events > 0)
    causes.emplace_back("thermal throttling");
  return causes;
}

void AddGpuActivity(const GpuActivity& seen, double seconds,
                    int other_processes, BenchmarkRecord& record) {
  if (seen.clock_mhz > 0) {
    record.counters["gpu_clock_mhz"] = seen.clock_mhz / seen.readings;
    record.counters["gpu_power_capped_share"] =
        seen.power_capped / seen.readings;
  }
  if (seen.too_hot > 0 ||
      seen.thermal_throttle_seconds > kLeastThermalShare * seconds) {
    record.spoiled_by.emplace_back("thermal throttling of the GPU");
  } else if (seen.slowed_by_hardware > 0) {
    record.spoiled_by.emplace_back("a hardware slowdown of the GPU");
  }
  if (other_processes > 0)
    record.spoiled_by.emplace_back("another process on the GPU");
}

}  // namespace esmark::internal::perf
