#include <algorithm>
#include <vector>

#include "absl/strings/str_format.h"
#include "hw/doctor/findings.h"

namespace esmark::internal {
namespace {

// The kernel counts CPU time in hundredths of a second, so a shorter time than
// this proves nothing.
constexpr double kLeastSeconds = 0.1;
constexpr double kNotableShare = 0.05;
constexpr double kBusyShare = 0.25;

}  // namespace

std::vector<Finding> FindLoad(const Disturbance& seen, double own_seconds) {
  std::vector<Finding> findings;
  const auto exceeds = [](double seconds, double share, double of) {
    return seconds > std::max(kLeastSeconds, share * of);
  };
  if (exceeds(seen.throttled_seconds, kNotableShare, own_seconds)) {
    findings.push_back(
        {"throttled", Severity::kWarning,
         absl::StrFormat(
             "The cgroup's CPU quota held its threads back for %.1f s.",
             seen.throttled_seconds),
         "Run no more busy threads than the quota has CPUs, or raise it."});
  }
  if (seen.thermal_throttle_events > 0) {
    findings.push_back(
        {"throttled", Severity::kWarning,
         absl::StrFormat("Cores slowed down %.0f times for heat.",
                         seen.thermal_throttle_events),
         "Check the cooling."});
  }
  if (exceeds(seen.stolen_seconds, kNotableShare, seen.cpu_seconds)) {
    findings.push_back(
        {"busy-machine", Severity::kWarning,
         absl::StrFormat(
             "The host of this virtual machine took %.0f%% of its CPU time.",
             100 * seen.stolen_seconds / seen.cpu_seconds),
         "Timings will be low and noisy. Use dedicated cores, or compare only "
         "paired rounds."});
  }
  if (const double others = seen.busy_seconds - own_seconds;
      exceeds(others, kBusyShare, seen.cpu_seconds)) {
    findings.push_back(
        {"busy-machine", Severity::kWarning,
         absl::StrFormat("Other processes used %.0f%% of the allowed CPUs.",
                         100 * others / seen.cpu_seconds),
         "Timings will be low and noisy. Wait until they end, or move to other "
         "CPUs."});
  }
  return findings;
}

}  // namespace esmark::internal
