// Computes automatic device maps. Each device gets one contiguous range of
// whole modules, so that activations move between devices as seldom as
// possible.

#ifndef ESMARK_ENGINE_LOAD_AUTOMATIC_MAP_H_
#define ESMARK_ENGINE_LOAD_AUTOMATIC_MAP_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/load/memory_limits.h"

namespace esmark::internal {

struct ModuleSize {
  std::string name;
  // The size of each tensor, by name. A tensor that several modules on one
  // device use is counted once.
  std::map<std::string, int64_t> bytes;
};

// Both functions below return the device of each module, or InvalidArgument if
// the modules do not fit within `limits`.

// Fills each device in turn.
absl::StatusOr<std::vector<std::string>> MapInSequence(
    absl::Span<const ModuleSize> modules, absl::Span<const MemoryLimit> limits);

// Minimises the largest number of bytes on any one accelerator. The CPU gets
// only what the accelerators cannot hold.
absl::StatusOr<std::vector<std::string>> MapInBalance(
    absl::Span<const ModuleSize> modules, absl::Span<const MemoryLimit> limits);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_AUTOMATIC_MAP_H_
