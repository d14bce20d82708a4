#include "subject/model.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/mapped_file.h"
#include "base/sha256.h"
#include "base/status.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/hub/hub.h"
#include "engine/hub/pins.h"
#include "engine/load/config.h"
#include "engine/text/tokenizer.h"

namespace esmark {
namespace {

// Otherwise the goldens would fail a sound subject for a fault of the folder's.
// The other sizes are checked against the tensors.
bool IsPublishedConfig(const EsmConfig& config, const ModelPin& pin) {
  return config.shape.layers == pin.layers && config.heads == 20 &&
         config.epsilon == 1e-5 && config.dropout_mask_id == kMaskId;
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
  ABSL_ASSIGN_OR_RETURN(const EsmConfig config, ReadConfig(folder));
  if (config.shape.vocabulary < std::ssize(kVocabulary)) {
    return absl::InvalidArgumentError(
        absl::StrCat((folder / "config.json").string(),
                     ": the suites need ESM's 33 tokens"));
  }
  const std::string path = folder / "model.safetensors";
  ABSL_ASSIGN_OR_RETURN(const auto file, MappedFile::Open(path));
  ABSL_RETURN_IF_ERROR(
      WithContext(path, ParseSafetensors(file->bytes()).status()));
  const std::string sha256 = Sha256(file->bytes());
  if (const ModelPin* pin = FindPin(request);
      pin && pin != FindPinByWeights(sha256)) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, " is damaged: its sha256 is not that of ", pin->name,
                     ". Delete it, and the file that it links to"));
  }
  if (const ModelPin* pin = FindPinByWeights(sha256);
      pin && !IsPublishedConfig(config, *pin)) {
    return absl::InvalidArgumentError(absl::StrCat(
        (folder / "config.json").string(), " does not fit the weights of ",
        pin->name, ", which has ", pin->layers,
        " layers, 20 heads, a layer_norm_eps of 1e-5, and token_dropout"));
  }
  return Model{NameOf(request, sha256), folder, config.shape, sha256};
}

double Operations(const ModelShape& shape, size_t tokens) {
  const auto length = static_cast<double>(tokens);
  const double width = shape.width;
  return shape.layers * length * (24 * width * width + 4 * width * length);
}

}  // namespace esmark
