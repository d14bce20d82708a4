#include "perf/spoilers.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"

namespace esmark {
namespace {

// What a regression gate would take for a change.
constexpr double kSpoilingShare = 0.05;

double Share(double part, double whole) { return whole > 0 ? part / whole : 0; }

double Throttled(const Disturbance& seen) {
  return Share(seen.throttled_seconds,
               seen.running_seconds + seen.throttled_seconds);
}
double Stolen(const Disturbance& seen) {
  return Share(seen.stolen_seconds, seen.cpu_seconds);
}
double Waiting(const Disturbance& seen) {
  return Share(seen.waiting_seconds,
               seen.running_seconds + seen.waiting_seconds);
}

}  // namespace

std::map<std::string, double> DisturbanceCounters(const Disturbance& seen,
                                                  double seconds) {
  // A zero would claim that nothing happened.
  if (seen.cpu_seconds == 0 && seen.running_seconds == 0) return {};
  return {{"throttled_share", Throttled(seen)},
          {"steal_share", Stolen(seen)},
          {"waiting_share", Waiting(seen)},
          {"context_switches_per_second", Share(seen.preemptions, seconds)},
          {"thermal_throttles", seen.overheatings}};
}

std::vector<std::string> Spoilers(const Disturbance& seen, bool crowded) {
  std::vector<std::string> spoilers;
  const auto add = [&](double share, std::string_view what) {
    if (share > kSpoilingShare)
      spoilers.push_back(absl::StrFormat("%s (%.0f%%)", what, 100 * share));
  };
  add(Stolen(seen), "steal time");
  if (!crowded) {
    add(Throttled(seen), "the CPU quota");
    add(Waiting(seen), "waiting for a CPU");
  }
  if (seen.overheatings > 0) spoilers.emplace_back("thermal throttling");
  return spoilers;
}

}  // namespace esmark
