// Everything about a load that can be known, and checked, without reading a
// weight.

#ifndef ESMARK_ENGINE_LOAD_MANIFEST_H_
#define ESMARK_ENGINE_LOAD_MANIFEST_H_

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "engine/load/model_files.h"
#include "engine/load/origins.h"
#include "engine/load/placement.h"

namespace esmark {

struct Manifest {
  struct Need {
    TensorOrigin origin;
    int uses = 0;  // How often blocks ask for it.
  };

  absl::flat_hash_map<std::string, Need> needs;  // By the tensor's name.
  LoadReport report;                             // All but the count of reads.
};

// The result refers to `files`.
absl::StatusOr<Manifest> MakeManifest(const ModelFiles& files,
                                      const Placement& placement,
                                      const EngineOptions& options);

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_MANIFEST_H_
