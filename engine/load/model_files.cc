#include "engine/load/model_files.h"

#include <filesystem>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "base/status.h"
#include "engine/hub/hub.h"
#include "engine/hub/pins.h"
#include "engine/load/config.h"

namespace esmark {

absl::StatusOr<ModelFiles> ModelFiles::Open(
    const std::string& model, const EngineOptions& options,
    absl::FunctionRef<absl::Status(const ModelPlan&)> check) {
  ModelFiles files = {.name = model};
  const auto plan = [&](const std::filesystem::path& folder) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(files.config, ReadConfig(folder));
    ABSL_ASSIGN_OR_RETURN(
        files.plan, WithContext((folder / "config.json").string(),
                                PlanModel(files.config, options.architecture,
                                          options.labels)));
    return check(files.plan);
  };
  ABSL_ASSIGN_OR_RETURN(
      files.folder,
      ResolveModel(files.name, HubOptions::FromEnvironment(), plan));
  ABSL_ASSIGN_OR_RETURN(files.checkpoint, Checkpoint::Open(files.folder));
  return files;
}

absl::StatusOr<std::string> ModelFiles::CheckedSha256(
    const std::optional<std::filesystem::path>& cache) const {
  std::string sha256 = checkpoint.Sha256(cache);
  ABSL_RETURN_IF_ERROR(CheckNotRewritten());
  ABSL_RETURN_IF_ERROR(CheckIsPinned(name, sha256, checkpoint.path()));
  return sha256;
}

absl::Status ModelFiles::CheckNotRewritten() const {
  return checkpoint.CheckNotRewritten();
}

}  // namespace esmark
