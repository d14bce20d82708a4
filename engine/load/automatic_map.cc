#include "engine/load/automatic_map.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "engine/device/device.h"

namespace esmark::internal {
namespace {

// Fills the devices in order, putting at most `cap` bytes on each. Returns the
// device of each module, up to the first module that does not fit.
std::vector<std::string> Fill(absl::Span<const ModuleSize> modules,
                              absl::Span<const MemoryLimit> limits,
                              int64_t cap) {
  std::vector<std::string> devices;
  for (const MemoryLimit& limit : limits) {
    absl::flat_hash_set<std::string_view> held;
    int64_t room = std::min(limit.bytes, cap);
    while (devices.size() < modules.size()) {
      for (const auto& [tensor, bytes] : modules[devices.size()].bytes) {
        if (held.insert(tensor).second) room -= bytes;
      }
      if (room < 0) break;
      devices.push_back(limit.device);
    }
  }
  return devices;
}

int64_t BytesOf(absl::Span<const ModuleSize> modules) {
  int64_t total = 0;
  for (const ModuleSize& module : modules) {
    for (const auto& [tensor, bytes] : module.bytes) total += bytes;
  }
  return total;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> MapInSequence(
    absl::Span<const ModuleSize> modules,
    absl::Span<const MemoryLimit> limits) {
  std::vector<std::string> devices = Fill(modules, limits, MemoryLimit::kNone);
  if (devices.size() == modules.size()) return devices;
  const absl::Span<const ModuleSize> rest = modules.subspan(devices.size());
  return absl::InvalidArgumentError(absl::StrFormat(
      "the model does not fit in EngineOptions::max_memory: there is no room "
      "for %s and "
      "what follows, %.3g MB in all",
      rest.front().name, static_cast<double>(BytesOf(rest)) / 1e6));
}

absl::StatusOr<std::vector<std::string>> MapInBalance(
    absl::Span<const ModuleSize> modules,
    absl::Span<const MemoryLimit> limits) {
  const auto accelerators = limits.first(
      limits.size() - std::ranges::count(limits, kCpu, &MemoryLimit::device));
  const auto fits = [&](int64_t cap) {
    return Fill(modules, accelerators, cap).size() == modules.size();
  };
  int64_t enough = BytesOf(modules);
  if (!fits(enough)) return MapInSequence(modules, limits);
  for (int64_t too_little = -1; enough - too_little > 1;) {
    const int64_t cap = std::midpoint(too_little, enough);
    (fits(cap) ? enough : too_little) = cap;
  }
  return Fill(modules, accelerators, enough);
}

}  // namespace esmark::internal
