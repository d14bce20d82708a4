// Reads and writes a TensorSet as an HDF5 file.

#ifndef ESMARK_ENGINE_JOBS_FORMATS_HDF5_FILE_H_
#define ESMARK_ENGINE_JOBS_FORMATS_HDF5_FILE_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/files/work_file.h"
#include "engine/jobs/formats/tensor_set.h"

namespace esmark::jobs {

// Returns the dataset name for a record's id, percent-encoded where necessary.
std::string NameInHdf5(std::string_view id);

// Writes each tensor as a dataset in the root group, and the metadata as
// attributes of that group.
absl::Status WriteHdf5(const TensorSet& set, WorkFile& file);
absl::StatusOr<TensorSet> OpenHdf5(const std::filesystem::path& path);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_FORMATS_HDF5_FILE_H_
