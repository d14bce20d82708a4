// Files of embeddings or contact maps. The extension picks the format.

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

namespace esmark::jobs {

// It rises only when a meaning changes. docs/formats.md describes it.
inline constexpr int kTensorFileVersion = 1;
inline constexpr char kVersionKey[] = "esmark_format";

struct TensorFormat {
  // Refuses a set that the format cannot hold, without asking for its values.
  std::function<absl::Status(const TensorSet&)> check;
  std::function<absl::Status(const TensorSet&, WorkFile&)> write;
  // The name under which it stores an id. Null if that is always the id.
  std::string (*name_of)(std::string_view id) = nullptr;
};

absl::StatusOr<TensorFormat> FormatOfTensorFile(
    const std::filesystem::path& path);

// A file that esmark did not write, or that a newer version wrote, is
// InvalidArgument.
absl::StatusOr<TensorSet> OpenTensorFile(const std::filesystem::path& path);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_FORMATS_TENSOR_FILE_H_
