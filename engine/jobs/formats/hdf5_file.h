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

std::string NameInHdf5(std::string_view id);

// Each tensor is a dataset of the root group, whose attributes are the
// metadata.
absl::Status WriteHdf5(const TensorSet& set, WorkFile& file);
absl::StatusOr<TensorSet> OpenHdf5(const std::filesystem::path& path);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_FORMATS_HDF5_FILE_H_
