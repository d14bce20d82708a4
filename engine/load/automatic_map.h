// Cuts a model into runs of whole modules, one run to a device, so that
// activations cross between devices as seldom as can be.

#ifndef ESMARK_ENGINE_LOAD_AUTOMATIC_MAP_H_
#define ESMARK_ENGINE_LOAD_AUTOMATIC_MAP_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/load/memory_limits.h"

namespace esmark {

struct ModuleSize {
  std::string name;
  // By tensor. Modules that name the same one share it, if they share a device.
  std::map<std::string, int64_t> bytes;
};

// Both return the device of each module, or InvalidArgument if they do not fit.

// Fills each device in turn.
absl::StatusOr<std::vector<std::string>> MapInSequence(
    absl::Span<const ModuleSize> modules, absl::Span<const MemoryLimit> limits);

// Makes the largest share of an accelerator as small as can be. The CPU gets
// only what they cannot hold.
absl::StatusOr<std::vector<std::string>> MapInBalance(
    absl::Span<const ModuleSize> modules, absl::Span<const MemoryLimit> limits);

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_AUTOMATIC_MAP_H_
