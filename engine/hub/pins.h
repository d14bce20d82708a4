#ifndef ESMARK_ENGINE_HUB_PINS_H_
#define ESMARK_ENGINE_HUB_PINS_H_

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace esmark {

// A model that esmark knows by a short name: an entry of data/models.json.
struct ModelPin {
  std::string name;
  std::string repository;
  std::string revision;
  std::map<std::string, std::string> sha256;  // By file name.
  bool is_esm2 = false;
  int layers = 0;
};

const std::vector<ModelPin>& ModelPins();

// Whether fair-esm calls `repository` by `name`, such as esm2_t6_8M_UR50D.
bool IsNameInFairEsm(std::string_view name, std::string_view repository);

// Looks up a short name or a repository, in any letter case. May return null.
const ModelPin* FindPin(std::string_view model);

// Looks up the sha256 of a model.safetensors. May return null.
const ModelPin* FindPinByWeights(std::string_view sha256);

// InvalidArgument if `model` is pinned, and the weights at `path` are others.
absl::Status CheckIsPinned(std::string_view model, std::string_view sha256,
                           const std::filesystem::path& path);

}  // namespace esmark

#endif  // ESMARK_ENGINE_HUB_PINS_H_
