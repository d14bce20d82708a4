// Reads and writes a TensorSet as a safetensors file.

#ifndef ESMARK_ENGINE_JOBS_FORMATS_SAFETENSORS_FILE_H_
#define ESMARK_ENGINE_JOBS_FORMATS_SAFETENSORS_FILE_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/files/work_file.h"
#include "engine/jobs/formats/tensor_set.h"

namespace esmark::jobs {

// Returns the tensor name for a record's id, percent-encoded where necessary.
std::string NameInSafetensors(std::string_view id);

// Returns InvalidArgument if the header would be longer than the format allows.
// Does not read any tensor values.
absl::Status CheckFitsSafetensors(const TensorSet& set);

absl::Status WriteSafetensors(const TensorSet& set, WorkFile& file);
absl::StatusOr<TensorSet> OpenSafetensors(const std::filesystem::path& path);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_FORMATS_SAFETENSORS_FILE_H_
