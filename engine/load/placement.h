// Decides where each block runs, from config.json alone.

#ifndef ESMARK_ENGINE_LOAD_PLACEMENT_H_
#define ESMARK_ENGINE_LOAD_PLACEMENT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/load/device_map.h"
#include "engine/models/plan.h"

namespace esmark::internal {

// The first four fields mean the same as in EngineOptions.
struct PlacementRequest {
  std::string device = "cpu";
  std::string device_map;
  std::string max_memory;
  bool model_parallel = false;
  int bytes_per_weight = 4;
};

struct Placement {
  DeviceMap map;  // The user's map. Empty if placement was automatic.
  std::vector<std::string> block_devices;  // Canonical.
  std::vector<std::string> devices;        // Those in use, in first-seen order.
  std::vector<std::string> warnings;
};

// Returns the device of each block of `plan`. Returns InvalidArgument for a bad
// map, or for several devices with a class that is not parallelizable. Only
// after those checks does it return Unavailable for a device that is absent.
absl::StatusOr<Placement> Place(const ModelPlan& plan,
                                const PlacementRequest& request);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_PLACEMENT_H_
