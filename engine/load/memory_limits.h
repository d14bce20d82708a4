// How much of each device an automatic device map may fill.

#ifndef ESMARK_ENGINE_LOAD_MEMORY_LIMITS_H_
#define ESMARK_ENGINE_LOAD_MEMORY_LIMITS_H_

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark::internal {

struct MemoryLimit {
  static constexpr int64_t kNone = std::numeric_limits<int64_t>::max();

  std::string device;  // Canonical.
  int64_t bytes = kNone;
};

// Parses a list such as "0=10GiB,cpu=30GB", or the equivalent JSON object. A
// single size applies to every accelerator, or to the CPU if there is none.
// Empty text gives each accelerator 90% of its free memory, and the CPU no
// limit. Returns the accelerators in index order, and then the CPU.
absl::StatusOr<std::vector<MemoryLimit>> ParseMemoryLimits(
    std::string_view text);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_MEMORY_LIMITS_H_
