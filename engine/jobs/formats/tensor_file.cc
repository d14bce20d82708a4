#include "engine/jobs/formats/tensor_file.h"

#include <filesystem>
#include <system_error>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/jobs/formats/file_formats.h"
#include "engine/jobs/job.h"

namespace esmark::internal::jobs {
namespace {

bool IsHdf5(const std::filesystem::path& path) {
  return ExtensionOf(path) == ".h5" || ExtensionOf(path) == ".hdf5";
}

}  // namespace

absl::StatusOr<TensorFormat> FormatOfTensorFile(
    const std::filesystem::path& path) {
  if (ExtensionOf(path) == ".safetensors")
    return TensorFormat{&CheckFitsSafetensors, &WriteSafetensors,
                        &NameInSafetensors};
  if (ExtensionOf(path) == ".npz")
    return TensorFormat{&CheckFitsNpz, &WriteNpz};
  if (IsHdf5(path))
    return TensorFormat{[](const TensorSet&) { return absl::OkStatus(); },
                        &WriteHdf5, &NameInHdf5};
  return absl::InvalidArgumentError(path.string() +
                                    " must end in .safetensors, .h5 or .npz");
}

absl::StatusOr<TensorSet> OpenTensorFile(const std::filesystem::path& path) {
  if (!IsHdf5(path) && ExtensionOf(path) != ".safetensors")
    return absl::InvalidArgumentError(
        path.string() +
        " is not a .safetensors or .h5 file; list the files, as in parts/*.h5");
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

}  // namespace esmark::internal::jobs
