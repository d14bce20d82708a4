#include "engine/jobs/tensor_file.h"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/jobs/hdf5_file.h"
#include "engine/jobs/job.h"
#include "engine/jobs/safetensors_file.h"

namespace esmark {
namespace {

bool IsHdf5(const std::filesystem::path& path) {
  return ExtensionOf(path) == ".h5" || ExtensionOf(path) == ".hdf5";
}

}  // namespace

absl::StatusOr<TensorFormat> FormatOfTensorFile(
    const std::filesystem::path& path) {
  if (ExtensionOf(path) == ".safetensors")
    return TensorFormat{&CheckFitsSafetensors, &WriteSafetensors};
  if (IsHdf5(path))
    return TensorFormat{[](const TensorSet&) { return absl::OkStatus(); },
                        &WriteHdf5};
  return absl::InvalidArgumentError(path.string() +
                                    " must end in .safetensors or .h5");
}

absl::StatusOr<TensorSet> OpenTensorFile(const std::filesystem::path& path) {
  ABSL_RETURN_IF_ERROR(FormatOfTensorFile(path).status());
  if (std::error_code error; !std::filesystem::is_regular_file(path, error))
    return absl::InvalidArgumentError("there is no file " + path.string());
  ABSL_ASSIGN_OR_RETURN(TensorSet set,
                        IsHdf5(path) ? OpenHdf5(path) : OpenSafetensors(path));
  int version = 0;
  if (!absl::SimpleAtoi(set.metadata[kVersionKey], &version))
    return absl::InvalidArgumentError(path.string() +
                                      " was not written by esmark");
  if (version <= kTensorFileVersion) return set;
  return absl::InvalidArgumentError(absl::StrCat(
      path.string(), " has format ", version, ", and needs a newer esmark"));
}

std::optional<std::string> FirstDifference(const Metadata& old,
                                           const Metadata& now) {
  const auto value_in = [](const Metadata& metadata, const std::string& name) {
    const auto found = metadata.find(name);
    return found == metadata.end() ? "not set" : found->second;
  };
  // A name tells more than the hashes that differ with it.
  std::vector<std::string> names = {"content", "model"};
  for (const Metadata* each : {&old, &now}) {
    for (const auto& [name, value] : *each) names.push_back(name);
  }
  for (const std::string& name : names) {
    if (value_in(old, name) == value_in(now, name)) continue;
    if (std::string_view hashed = name; absl::ConsumeSuffix(&hashed, "_sha256"))
      return absl::StrCat("the ", hashed, " changed");
    return absl::StrCat(name, " changed from ", value_in(old, name), " to ",
                        value_in(now, name));
  }
  return std::nullopt;
}

}  // namespace esmark
