#ifndef ESMARK_ENGINE_HUB_PINS_H_
#define ESMARK_ENGINE_HUB_PINS_H_

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace esmark::internal {

// A model that esmark knows by a short name, and pins to one revision with
// known file hashes. Each is an entry of data/models.json.
struct ModelPin {
  std::string name;
  std::string repository;
  std::string revision;
  std::map<std::string, std::string> sha256;  // By file name.
  bool is_esm2 = false;
  int layers = 0;
};

const std::vector<ModelPin>& ModelPins();

// Returns whether `name`, such as esm2_t6_8M_UR50D, is fair-esm's name for the
// model in `repository`.
bool IsNameInFairEsm(std::string_view name, std::string_view repository);

// Returns the pin with this short name or hub id, ignoring letter case, or null
// if there is none.
const ModelPin* FindPin(std::string_view model);

// Returns the pin whose model.safetensors has this hash, or null if there is
// none.
const ModelPin* FindPinByWeights(std::string_view sha256);

// Returns InvalidArgument if `model` is pinned and `sha256`, the hash of the
// weights at `path`, is not the pinned one.
absl::Status CheckIsPinned(std::string_view model, std::string_view sha256,
                           const std::filesystem::path& path);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_HUB_PINS_H_
