// From a model's name to a local folder, through the cache that huggingface_hub
// keeps, so that neither downloads what the other already has.

#ifndef ESMARK_ENGINE_HUB_HUB_H_
#define ESMARK_ENGINE_HUB_HUB_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace esmark {

struct HubOptions {
  // Reads the HF_* variables as huggingface_hub does.
  static HubOptions FromEnvironment();

  std::filesystem::path cache;
  std::string endpoint;
  std::string token;
  bool offline = false;
};

// Returns the absolute folder of `model`: a pinned name such as "esm2-8m", or
// else a folder, or else a hub id such as "owner/name". What the cache lacks is
// downloaded and checked against its hash.
//
// A name that cannot be a model is InvalidArgument. Weights that cannot be had
// are Unavailable.
absl::StatusOr<std::filesystem::path> ResolveModel(
    const std::string& model,
    const HubOptions& options = HubOptions::FromEnvironment());

}  // namespace esmark

#endif  // ESMARK_ENGINE_HUB_HUB_H_
