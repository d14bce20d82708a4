#include "engine/jobs/provenance.h"

#include <filesystem>
#include <string>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/sha256.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/file_hash.h"
#include "engine/hub/hub.h"
#include "engine/hub/pins.h"
#include "engine/load/config.h"

namespace esmark {

absl::StatusOr<Metadata> Provenance(const Job& job) {
  ABSL_ASSIGN_OR_RETURN(const std::filesystem::path folder,
                        ResolveModel(job.model));
  ABSL_ASSIGN_OR_RETURN(const std::string config, ReadConfig(folder));
  ABSL_ASSIGN_OR_RETURN(const Checkpoint checkpoint, Checkpoint::Open(folder));
  const std::string weights = checkpoint.Sha256(DefaultHashCache());
  ABSL_RETURN_IF_ERROR(CheckIsPinned(job.model, weights, checkpoint.path()));
  const std::filesystem::path real = std::filesystem::canonical(folder);
  Metadata metadata = {
      {"model", real.filename()},
      {"revision", "sha256:" + weights},
      {"weights_sha256", weights},
      {"config_sha256", Sha256(config)},
      {"precision", std::string(Name(job.engine.precision))},
      {"backend", job.engine.backend},
  };
  if (const ModelPin* pin = FindPinByWeights(weights)) {
    metadata["model"] = pin->name;
    metadata["revision"] = pin->revision;
  } else if (real.parent_path().filename() == "snapshots") {
    // The hub's cache has models--OWNER--NAME/snapshots/REVISION.
    metadata["model"] = absl::StrReplaceAll(
        real.parent_path().parent_path().filename().string(),
        {{"models--", ""}, {"--", "/"}});
    metadata["revision"] = real.filename();
  }
  metadata["model"] = EncodeName(metadata["model"], "", "");
  if (job.engine.init_missing)
    metadata["init_missing"] = absl::StrCat(*job.engine.init_missing);
  return metadata;
}

}  // namespace esmark
