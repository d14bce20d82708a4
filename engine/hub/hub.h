// From a model's name to a local folder, through the cache that huggingface_hub
// keeps, so that neither downloads what the other already has.

#ifndef ESMARK_ENGINE_HUB_HUB_H_
#define ESMARK_ENGINE_HUB_HUB_H_

#include <filesystem>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/hub/repository.h"

namespace esmark {

// Is shown a model's folder once config.json is there, and may refuse it.
using ConfigCheck =
    absl::FunctionRef<absl::Status(const std::filesystem::path& folder)>;

// Returns the absolute folder of `model`: a short name such as "esm2-8m", or
// else a folder, or else a hub id such as "owner/name". What the cache lacks is
// downloaded and checked against its hash, but no weights before `check`
// passes.
//
// A name that cannot be a model is InvalidArgument. Weights that cannot be had
// are Unavailable.
absl::StatusOr<std::filesystem::path> ResolveModel(
    const std::string& model,
    const HubOptions& options = HubOptions::FromEnvironment(),
    ConfigCheck check = [](const std::filesystem::path&) {
      return absl::OkStatus();
    });

}  // namespace esmark

#endif  // ESMARK_ENGINE_HUB_HUB_H_
