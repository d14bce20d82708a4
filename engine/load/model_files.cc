#include "engine/load/model_files.h"

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "engine/hub/hub.h"
#include "engine/hub/pins.h"
#include "engine/load/config.h"
#include "engine/load/saved_forms.h"

namespace esmark {
namespace {

bool IsHead(const BlockPlan& block) {
  return block.stage == BlockPlan::Stage::kHead;
}

ModelPlan WithoutHead(ModelPlan plan) {
  std::erase_if(plan.blocks, IsHead);
  return plan;
}

// OK if the head has no tensor of its own, or the files have any of those.
absl::Status CheckHasHead(const ModelFiles& files) {
  std::vector<std::string> missing;
  for (const TensorSpec& spec : files.plan.blocks.back().Tensors()) {
    if (!spec.ties.empty() || spec.compute) continue;
    if (files.checkpoint.tensors().contains(spec.name)) return absl::OkStatus();
    missing.push_back(spec.name);
  }
  if (missing.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(files.checkpoint.path().string(),
                   " is a body without a head, so it gives embeddings but no "
                   "logits. It lacks ",
                   SomeOf(missing)));
}

absl::Status OpenCheckpoint(ModelFiles& files) {
  ABSL_ASSIGN_OR_RETURN(files.checkpoint, Checkpoint::Open(files.folder));
  const std::string path = files.checkpoint.path();
  ABSL_RETURN_IF_ERROR(
      WithContext(path, CheckHasNoUnmergedLora(files.checkpoint)));
  ABSL_RETURN_IF_ERROR(
      WithContext(path, RemoveWrapperPrefix(files.plan, files.checkpoint)));
  ABSL_ASSIGN_OR_RETURN(
      files.warnings,
      CheckCompanionFiles(files.folder, files.plan.description));
  return absl::OkStatus();
}

}  // namespace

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
    return check(options.load_head && !files.plan.names_body_alone
                     ? files.plan
                     : WithoutHead(files.plan));
  };
  ABSL_ASSIGN_OR_RETURN(
      files.folder,
      ResolveModel(files.name, HubOptions::FromEnvironment(), plan));
  ABSL_RETURN_IF_ERROR(OpenCheckpoint(files));
  if (!options.load_head) {
    files.head =
        absl::InvalidArgumentError("logits need EngineOptions::load_head");
  } else if (files.plan.names_body_alone) {
    if (!options.init_missing) files.head = CheckHasHead(files);
    if (files.head.ok()) {
      ABSL_RETURN_IF_ERROR(check(files.plan));
    }
  }
  if (!files.head.ok()) files.plan = WithoutHead(std::move(files.plan));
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
