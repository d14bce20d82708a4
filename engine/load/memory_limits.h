// How much of each device an automatic device map may fill.

#ifndef ESMARK_ENGINE_LOAD_MEMORY_LIMITS_H_
#define ESMARK_ENGINE_LOAD_MEMORY_LIMITS_H_

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark {

struct MemoryLimit {
  static constexpr int64_t kNone = std::numeric_limits<int64_t>::max();

  std::string device;  // Canonical.
  int64_t bytes = kNone;
};

// Parses "0=10GiB,cpu=30GB", the same as a JSON object, or one size for every
// accelerator, or for the CPU if there is none. Empty is every device, with the
// memory that it has free. Returns accelerators by index, and then the CPU.
absl::StatusOr<std::vector<MemoryLimit>> ParseMemoryLimits(
    std::string_view text);

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_MEMORY_LIMITS_H_
