#include "engine/load/load.h"

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/load/config.h"
#include "engine/models/esm.h"

namespace esmark {
namespace {

// Returns null for a tensor that is to be computed.
absl::StatusOr<const TensorView*> Locate(const Checkpoint& checkpoint,
                                         const TensorSpec& spec) {
  for (const std::string& name : spec.names) {
    const TensorView* view = checkpoint.Find(name);
    if (view == nullptr) continue;
    if (view->shape == spec.shape) return view;
    return absl::InvalidArgumentError(
        absl::StrCat("its shape is ", FormatShape(view->shape),
                     ", but config.json calls for ", FormatShape(spec.shape)));
  }
  if (spec.compute) return nullptr;
  return absl::InvalidArgumentError("it is missing");
}

// With `read` false, the tensors are checked and left undefined.
absl::StatusOr<BlockSpec> Assemble(const BlockPlan& plan,
                                   const Checkpoint& checkpoint, bool read) {
  const auto get = [&](const TensorSpec& spec) -> absl::StatusOr<at::Tensor> {
    ABSL_ASSIGN_OR_RETURN(const TensorView* view, Locate(checkpoint, spec));
    if (!read) return at::Tensor();
    return view == nullptr ? spec.compute() : checkpoint.Read(*view);
  };
  absl::Status status;
  BlockSpec block = plan.assemble([&](const TensorSpec& spec) {
    absl::StatusOr<at::Tensor> tensor = get(spec);
    status.Update(WithContext("tensor " + spec.names.front(), tensor.status()));
    return std::move(tensor).value_or(at::Tensor());
  });
  ABSL_RETURN_IF_ERROR(WithContext(checkpoint.path().string(), status));
  return block;
}

std::string_view KindOf(const BlockSpec& spec) {
  if (std::holds_alternative<AttentionSpec>(spec)) return "attention";
  return std::holds_alternative<FeedForwardSpec>(spec) ? "feed_forward"
                                                       : "other";
}

}  // namespace

absl::StatusOr<std::unique_ptr<LoadedModel>> LoadModel(
    const std::filesystem::path& folder, std::unique_ptr<Backend> backend) {
  ABSL_ASSIGN_OR_RETURN(const EsmConfig config, ReadConfig(folder));
  ABSL_ASSIGN_OR_RETURN(const Checkpoint checkpoint, Checkpoint::Open(folder));
  const ModelPlan plan = PlanEsm(config);
  for (const BlockPlan& block : plan.body) {
    ABSL_RETURN_IF_ERROR(Assemble(block, checkpoint, /*read=*/false).status());
  }
  ABSL_RETURN_IF_ERROR(
      Assemble(plan.head, checkpoint, /*read=*/false).status());

  auto model = std::make_unique<LoadedModel>(plan.shape, std::move(backend));
  const auto prepare =
      [&](const BlockPlan& block) -> absl::StatusOr<LoadedBlock> {
    ABSL_ASSIGN_OR_RETURN(const BlockSpec spec,
                          Assemble(block, checkpoint, /*read=*/true));
    return LoadedBlock{model->backend->Prepare(spec), KindOf(spec),
                       block.ends_layer};
  };
  for (const BlockPlan& block : plan.body) {
    ABSL_ASSIGN_OR_RETURN(model->body.emplace_back(), prepare(block));
  }
  ABSL_ASSIGN_OR_RETURN(model->head, prepare(plan.head));
  return model;
}

}  // namespace esmark
