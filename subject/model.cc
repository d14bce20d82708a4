#include "subject/model.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/text/json.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/hub/hub.h"
#include "engine/hub/pins.h"
#include "engine/load/config.h"
#include "engine/models/esm_config.h"
#include "engine/text/tokenizer.h"

namespace esmark {
namespace {

// Returns nothing for any model but ESM-2 with its language-model head.
std::optional<EsmConfig> Esm2Config(const ModelDescription& description,
                                    std::string_view text) {
  if (description.tokenizer != ModelDescription::Tokenizer::kEsm ||
      description.head != ModelDescription::Head::kLanguageModel)
    return std::nullopt;
  const Json json = ParseJson(text).value_or(Json());
  ConfigReader reader(json);
  const EsmConfig config = ReadEsmConfig(reader);
  return config.rotary() && !config.norm_first ? std::optional(config)
                                               : std::nullopt;
}

// Otherwise the goldens would fail a sound subject for a fault of the folder's.
// The other sizes are checked against the tensors.
bool IsPublishedConfig(const std::optional<EsmConfig>& config,
                       const ModelPin& pin) {
  return config && config->shape.layers == pin.layers && config->heads == 20 &&
         config->epsilon == 1e-5 && config->dropout_mask_id == kMaskId;
}

std::string NameOf(std::string_view request, const std::string& sha256) {
  if (const ModelPin* pin = FindPinByWeights(sha256)) return pin->name;
  // The name becomes part of ids, which filters must be able to match.
  std::string name =
      std::filesystem::path(absl::StripSuffix(request, "/")).filename();
  std::ranges::replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c); }, '-');
  return absl::StrCat(name, "-", sha256.substr(0, 8));
}

}  // namespace

absl::StatusOr<Model> OpenModel(const std::string& request) {
  ABSL_ASSIGN_OR_RETURN(const std::filesystem::path folder,
                        ResolveModel(request));
  ABSL_ASSIGN_OR_RETURN(const ModelPlan plan, ReadPlan(folder));
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadConfig(folder));
  const std::optional<EsmConfig> config = Esm2Config(plan.description, text);
  ABSL_ASSIGN_OR_RETURN(const Checkpoint checkpoint, Checkpoint::Open(folder));

  const std::string sha256 = checkpoint.Sha256();
  ABSL_RETURN_IF_ERROR(CheckIsPinned(request, sha256, checkpoint.path()));
  if (const ModelPin* pin = FindPinByWeights(sha256);
      pin && pin->is_esm2 && !IsPublishedConfig(config, *pin)) {
    return absl::InvalidArgumentError(absl::StrCat(
        (folder / "config.json").string(), " does not fit the weights of ",
        pin->name, ", which has ", pin->layers,
        " layers, 20 heads, a layer_norm_eps of 1e-5, and token_dropout"));
  }
  return Model{NameOf(request, sha256), folder, plan.description, sha256,
               config.has_value()};
}

absl::StatusOr<Model> OpenModelToTest(const std::string& request) {
  ABSL_ASSIGN_OR_RETURN(Model model, OpenModel(request));
  if (FindPinByWeights(model.weights_sha256) != nullptr) return model;
  const std::string config = model.folder / "config.json";
  if (!model.is_esm2) {
    return absl::InvalidArgumentError(
        absl::StrCat(config,
                     ": the suites run on ESM-2 as EsmForMaskedLM, and on the "
                     "pinned models. `esmark inspect` loads this one"));
  }
  if (model.description.shape.vocabulary < std::ssize(kVocabulary))
    return absl::InvalidArgumentError(config +
                                      ": the suites need ESM's 33 tokens");
  return model;
}

}  // namespace esmark
