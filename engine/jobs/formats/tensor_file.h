// Reads and writes files of embeddings or contact maps. The file extension
// selects the format.

#ifndef ESMARK_ENGINE_JOBS_FORMATS_TENSOR_FILE_H_
#define ESMARK_ENGINE_JOBS_FORMATS_TENSOR_FILE_H_

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/files/work_file.h"
#include "engine/jobs/formats/tensor_set.h"

namespace esmark::internal::jobs {

// The version of the files' layout, which docs/formats.md describes. Increase
// it only when the meaning of something in a file changes.
inline constexpr int kTensorFileVersion = 1;
inline constexpr char kVersionKey[] = "esmark_format";

struct TensorFormat {
  // Returns an error if the format cannot hold the set. Does not read any
  // tensor values.
  std::function<absl::Status(const TensorSet&)> check;
  std::function<absl::Status(const TensorSet&, WorkFile&)> write;
  // Returns the name under which the format stores an id. This is null for a
  // format that does not rename ids.
  std::string (*name_of)(std::string_view id) = nullptr;
};

absl::StatusOr<TensorFormat> FormatOfTensorFile(
    const std::filesystem::path& path);

// Opens a .safetensors or HDF5 file. Returns InvalidArgument if esmark did not
// write it, or if its version is newer than kTensorFileVersion.
absl::StatusOr<TensorSet> OpenTensorFile(const std::filesystem::path& path);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_FORMATS_TENSOR_FILE_H_
