// The manifest lists every tensor that a model needs, and where it will come
// from. Making it runs all the checks that are possible without reading a
// weight.

#ifndef ESMARK_ENGINE_LOAD_MANIFEST_H_
#define ESMARK_ENGINE_LOAD_MANIFEST_H_

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "engine/load/model_files.h"
#include "engine/load/origins.h"
#include "engine/load/placement.h"

namespace esmark::internal {

struct Manifest {
  struct Need {
    TensorOrigin origin;
    int uses = 0;  // How often blocks ask for it.
  };

  absl::flat_hash_map<std::string, Need> needs;  // By the tensor's name.
  // Complete except for `tensor_reads`, the folder and the hashes.
  LoadReport report;
};

// Returns the manifest, which points into `files` and must not outlive it.
// Returns InvalidArgument if the checkpoint does not fit the plan.
absl::StatusOr<Manifest> MakeManifest(const ModelFiles& files,
                                      const Placement& placement,
                                      const EngineOptions& options);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_MANIFEST_H_
