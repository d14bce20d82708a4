#include "engine/load/model_files.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "base/text/format.h"
#include "base/text/json.h"
#include "engine/hub/hub.h"
#include "engine/hub/pins.h"
#include "engine/load/checkpoint_extras.h"
#include "engine/load/config.h"

namespace esmark::internal {
namespace {

constexpr char kBaseAdvice[] =
    "to choose the adapter's base yourself, give that as the model, and the "
    "adapter as EngineOptions::adapter";

bool IsHead(const BlockPlan& block) {
  return block.stage == BlockPlan::Stage::kHead;
}

ModelPlan WithoutHead(ModelPlan plan) {
  std::erase_if(plan.blocks, IsHead);
  return plan;
}

// Returns OK if the head needs no tensors of its own, or if the checkpoint or
// the adapter has at least one of them.
absl::Status CheckHasHead(const ModelFiles& files) {
  std::vector<std::string> missing;
  for (const TensorSpec& spec : files.plan.blocks.back().Tensors()) {
    if (!spec.ties.empty() || spec.compute) continue;
    if (files.checkpoint.tensors().contains(spec.name) ||
        files.ChangeOf(spec.name) != nullptr)
      return absl::OkStatus();
    missing.push_back(spec.name);
  }
  if (missing.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(files.checkpoint.path().string(),
                   " is a body without a head, so it gives embeddings but no "
                   "logits. It lacks ",
                   FirstFew(missing)));
}

bool HasWeights(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::ranges::any_of(kWeightFiles, [&](std::string_view name) {
    return std::filesystem::exists(folder / name, ignored);
  });
}

// Opens the adapter in `folder`, if there is one. Returns InvalidArgument if
// `files` already has a different adapter.
absl::Status TakeAdapterFrom(const std::filesystem::path& folder,
                             ModelFiles& files) {
  if (!Adapter::IsIn(folder)) return absl::OkStatus();
  if (files.adapter == nullptr) {
    ABSL_ASSIGN_OR_RETURN(files.adapter, Adapter::Open(folder));
  }
  if (std::error_code ignored;
      std::filesystem::equivalent(folder, files.adapter->folder(), ignored))
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      folder.string(),
      " has an adapter of its own, so it cannot also take that of ",
      files.adapter->folder().string()));
}

absl::Status OpenCheckpoint(ModelFiles& files) {
  ABSL_ASSIGN_OR_RETURN(files.checkpoint, Checkpoint::Open(files.folder));
  const std::string path = files.checkpoint.path();
  ABSL_RETURN_IF_ERROR(
      WithContext(path, CheckHasNoUnmergedLora(files.checkpoint)));
  if (files.plan.translate_name != nullptr) {
    ABSL_RETURN_IF_ERROR(WithContext(
        path, files.checkpoint.Translate(files.plan.translate_name)));
  }
  ABSL_RETURN_IF_ERROR(
      WithContext(path, RemoveWrapperPrefix(files.plan, files.checkpoint)));
  ABSL_ASSIGN_OR_RETURN(
      files.warnings,
      CheckCompanionFiles(files.folder, files.plan.description));
  return files.adapter != nullptr ? files.adapter->Bind(files.plan)
                                  : absl::OkStatus();
}

void WarnOfUnusedLabelNames(ModelFiles& files) {
  const ModelDescription& model = files.plan.description;
  if (model.head == ModelDescription::Head::kLanguageModel ||
      !model.label_names.empty() ||
      ParseJson(files.config)->value("id2label", Json()).empty())
    return;
  files.warnings.push_back(absl::StrCat(
      "id2label is not used, since it does not name exactly the labels 0 to ",
      model.logits - 1));
}

}  // namespace

absl::StatusOr<ModelFiles> ModelFiles::Open(
    const std::string& model, const EngineOptions& options,
    absl::FunctionRef<absl::Status(const ModelPlan&)> check) {
  ModelFiles files = {.name = model};
  if (!options.adapter.empty()) {
    ABSL_ASSIGN_OR_RETURN(files.adapter, Adapter::Open(options.adapter));
  }
  const bool is_adapter_alone =
      FindPin(model) == nullptr && Adapter::IsIn(model) && !HasWeights(model);
  if (is_adapter_alone) {
    ABSL_RETURN_IF_ERROR(TakeAdapterFrom(model, files));
    ABSL_ASSIGN_OR_RETURN(files.name,
                          WithContext(kBaseAdvice, files.adapter->BaseModel()));
  }
  const bool was_given_adapter = files.adapter != nullptr;
  const auto plan = [&](const std::filesystem::path& folder) -> absl::Status {
    // If downloading a newer revision fails, ResolveModel() calls this again
    // with the cached revision.
    if (!was_given_adapter) files.adapter = nullptr;
    ABSL_RETURN_IF_ERROR(TakeAdapterFrom(folder, files));
    ABSL_ASSIGN_OR_RETURN(files.config, ReadConfig(folder));
    if (files.adapter != nullptr) {
      ABSL_ASSIGN_OR_RETURN(files.config,
                            files.adapter->Configure(files.config));
    }
    ABSL_ASSIGN_OR_RETURN(
        files.plan, WithContext((folder / "config.json").string(),
                                PlanModel(files.config, options.architecture,
                                          options.labels)));
    return check(options.load_head && !files.plan.names_body_alone
                     ? files.plan
                     : WithoutHead(files.plan));
  };
  const absl::StatusOr<std::filesystem::path> folder =
      ResolveModel(files.name, HubOptions::FromEnvironment(), plan);
  ABSL_ASSIGN_OR_RETURN(files.folder, is_adapter_alone
                                          ? WithContext(kBaseAdvice, folder)
                                          : folder);
  // A pinned model that was requested by its fair-esm name must match the
  // pinned hash too.
  if (const ModelPin* pin = FindPin("facebook/" + files.name);
      pin != nullptr && files.folder.filename() == pin->revision)
    files.name = pin->name;
  ABSL_RETURN_IF_ERROR(OpenCheckpoint(files));
  if (options.labels == 0) WarnOfUnusedLabelNames(files);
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
  ABSL_RETURN_IF_ERROR(checkpoint.CheckNotRewritten());
  return adapter != nullptr ? adapter->checkpoint().CheckNotRewritten()
                            : absl::OkStatus();
}

}  // namespace esmark::internal
