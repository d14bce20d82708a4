// From the name of a model to its opened files, and the plan that they call
// for.

#ifndef ESMARK_ENGINE_LOAD_MODEL_FILES_H_
#define ESMARK_ENGINE_LOAD_MODEL_FILES_H_

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/load/adapter.h"
#include "engine/models/plan.h"
#include "engine/options.h"

namespace esmark {

struct ModelFiles {
  // Finds `model` as ResolveModel() does. `check` sees the plan before any
  // weight is downloaded, and may refuse it. Its last call is with the final
  // plan. Of `options`, only those that choose what is loaded count.
  static absl::StatusOr<ModelFiles> Open(
      const std::string& model, const EngineOptions& options,
      absl::FunctionRef<absl::Status(const ModelPlan&)> check =
          [](const ModelPlan&) { return absl::OkStatus(); });

  // Returns the hash of `checkpoint`. If the model was asked for by a pinned
  // name and has other weights, that is InvalidArgument.
  absl::StatusOr<std::string> CheckedSha256(
      const std::optional<std::filesystem::path>& cache) const;

  absl::Status CheckNotRewritten() const;

  // Null if there is no adapter, or it leaves that tensor alone.
  const TensorChange* ChangeOf(const std::string& tensor) const {
    return adapter != nullptr ? adapter->ChangeOf(tensor) : nullptr;
  }

  std::string name;  // As it was asked for, or as its adapter names it.
  std::filesystem::path folder;
  std::string config;  // The text of config.json, as any adapter amends it.
  ModelPlan plan;
  Checkpoint checkpoint;
  std::unique_ptr<Adapter> adapter;  // Or null.
  absl::Status head;  // Why `plan` has been left without its head, if it has.
  std::vector<std::string> warnings;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_MODEL_FILES_H_
