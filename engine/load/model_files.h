// Opens the files of a named model, and builds the plan that its config.json
// describes.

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

namespace esmark::internal {

struct ModelFiles {
  // Finds `model` with ResolveModel(), and opens its files. `check` receives
  // the plan before the model's weights are downloaded, and can reject it by
  // returning an error. It may be called several times, and the last call has
  // the final plan. Only the `options` that choose what to load are used.
  static absl::StatusOr<ModelFiles> Open(
      const std::string& model, const EngineOptions& options,
      absl::FunctionRef<absl::Status(const ModelPlan&)> check =
          [](const ModelPlan&) { return absl::OkStatus(); });

  // Returns the hash of `checkpoint`. Returns InvalidArgument if the model was
  // requested by a pinned name, and its weights are not the pinned ones.
  absl::StatusOr<std::string> CheckedSha256(
      const std::optional<std::filesystem::path>& cache) const;

  absl::Status CheckNotRewritten() const;

  // Returns the adapter's change to `tensor`, or null if there is no adapter or
  // it does not change that tensor.
  const TensorChange* ChangeOf(const std::string& tensor) const {
    return adapter != nullptr ? adapter->ChangeOf(tensor) : nullptr;
  }

  std::string name;  // As requested, or the base model that an adapter names.
  std::filesystem::path folder;
  std::string config;  // The text of config.json, with any adapter's changes.
  ModelPlan plan;
  Checkpoint checkpoint;
  std::unique_ptr<Adapter> adapter;  // Or null.
  absl::Status head;  // OK, or the reason why the head was removed from `plan`.
  std::vector<std::string> warnings;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_MODEL_FILES_H_
