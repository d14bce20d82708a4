// Resolves a model's name to a local folder. Downloads go into
// huggingface_hub's cache, so that neither it nor esmark downloads what the
// other already has.

#ifndef ESMARK_ENGINE_HUB_HUB_H_
#define ESMARK_ENGINE_HUB_HUB_H_

#include <filesystem>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/hub/repository.h"

namespace esmark::internal {

// Receives a model's folder as soon as it holds config.json, and can reject the
// model by returning an error.
using ConfigCheck =
    absl::FunctionRef<absl::Status(const std::filesystem::path& folder)>;

// Returns the absolute path of the folder of `model`. The name is tried as a
// pinned short name such as "esm2-8m", then as a folder, and then as another
// short name or a hub id such as "owner/name". Files that the cache lacks are
// downloaded and checked against their hashes. The model's weights are not
// downloaded until `check` has passed.
//
// Returns InvalidArgument if the name cannot be a model, and Unavailable if the
// files cannot be downloaded.
absl::StatusOr<std::filesystem::path> ResolveModel(
    const std::string& model,
    const HubOptions& options = HubOptions::FromEnvironment(),
    ConfigCheck check = [](const std::filesystem::path&) {
      return absl::OkStatus();
    });

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_HUB_HUB_H_
