#include "engine/hub/pins.h"

#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text/json.h"
#include "data/pin_files.h"

namespace esmark::internal {

const std::vector<ModelPin>& ModelPins() {
  static const absl::NoDestructor pins([] {
    std::vector<ModelPin> pins;
    const Json json = Json::parse(PinFiles().at("models.json"));
    for (const auto& [name, pin] : json.items()) {
      pins.push_back({name, pin["repository"], pin["revision"], pin["sha256"],
                      pin["family"] == "esm", pin.value("layers", 0)});
    }
    return pins;
  }());
  return *pins;
}

const ModelPin* FindPinByWeights(std::string_view sha256) {
  for (const ModelPin& pin : ModelPins()) {
    if (pin.sha256.at("model.safetensors") == sha256) return &pin;
  }
  return nullptr;
}

bool IsNameInFairEsm(std::string_view name, std::string_view repository) {
  return name.starts_with("esm") &&
         absl::EqualsIgnoreCase(absl::StrCat("facebook/", name), repository);
}

const ModelPin* FindPin(std::string_view model) {
  for (const ModelPin& pin : ModelPins()) {
    if (absl::EqualsIgnoreCase(model, pin.name) ||
        absl::EqualsIgnoreCase(model, pin.repository)) {
      return &pin;
    }
  }
  return nullptr;
}

absl::Status CheckIsPinned(std::string_view model, std::string_view sha256,
                           const std::filesystem::path& path) {
  const ModelPin* pin = FindPin(model);
  if (pin == nullptr || pin == FindPinByWeights(sha256))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(path.string(), " is damaged: its sha256 is not that of ",
                   pin->name, ". Delete it, and the file that it links to"));
}

}  // namespace esmark::internal
