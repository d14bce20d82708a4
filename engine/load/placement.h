// Decides where each block runs, from config.json alone.

#ifndef ESMARK_ENGINE_LOAD_PLACEMENT_H_
#define ESMARK_ENGINE_LOAD_PLACEMENT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/load/device_map.h"
#include "engine/models/plan.h"

namespace esmark {

// As the fields of EngineOptions.
struct PlacementRequest {
  std::string device = "cpu";
  std::string device_map;
  std::string max_memory;
  bool model_parallel = false;
  int bytes_per_weight = 4;
};

struct Placement {
  DeviceMap map;  // As given. Empty if it was automatic.
  std::vector<std::string> block_devices;  // Canonical.
  std::vector<std::string> devices;        // Those in use, in first-seen order.
  std::vector<std::string> warnings;
};

// A bad map, or several devices for a class that is not parallelizable, is
// InvalidArgument. That outranks a device that is absent, which is Unavailable.
absl::StatusOr<Placement> Place(const ModelPlan& plan,
                                const PlacementRequest& request);

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_PLACEMENT_H_
