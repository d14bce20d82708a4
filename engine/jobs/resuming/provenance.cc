#include "engine/jobs/resuming/provenance.h"

#include <filesystem>
#include <string>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/hub/pins.h"

namespace esmark::internal::jobs {

Metadata Provenance(const Job& job, const LoadReport& report) {
  const std::string& weights = report.weights_sha256;
  std::error_code ignored;
  const std::filesystem::path real =
      std::filesystem::canonical(report.folder, ignored);
  Metadata metadata = {
      {"model", real.filename()},
      {"revision", "sha256:" + weights},
      {"weights_sha256", weights},
      {"config_sha256", report.config_sha256},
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
  if (!report.adapter_sha256.empty())
    metadata["adapter_sha256"] = report.adapter_sha256;
  if (job.engine.init_missing)
    metadata["init_missing"] = absl::StrCat(*job.engine.init_missing);
  return metadata;
}

}  // namespace esmark::internal::jobs
