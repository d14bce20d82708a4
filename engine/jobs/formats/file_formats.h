// Reads and writes a TensorSet in each file format. Most callers should use
// tensor_file.h instead, which chooses the format from the file name.

#ifndef ESMARK_ENGINE_JOBS_FORMATS_FILE_FORMATS_H_
#define ESMARK_ENGINE_JOBS_FORMATS_FILE_FORMATS_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/files/work_file.h"
#include "engine/jobs/formats/tensor_set.h"

namespace esmark::internal::jobs {

// Returns the tensor name for a record's id, percent-encoded where necessary.
std::string NameInSafetensors(std::string_view id);

// Returns InvalidArgument if the header would be longer than the format allows.
// Does not read any tensor values.
absl::Status CheckFitsSafetensors(const TensorSet& set);

absl::Status WriteSafetensors(const TensorSet& set, WorkFile& file);
absl::StatusOr<TensorSet> OpenSafetensors(const std::filesystem::path& path);

// Returns the dataset name for a record's id, percent-encoded where necessary.
std::string NameInHdf5(std::string_view id);

// Writes each tensor as a dataset in the root group, and the metadata as
// attributes of that group.
absl::Status WriteHdf5(const TensorSet& set, WorkFile& file);
absl::StatusOr<TensorSet> OpenHdf5(const std::filesystem::path& path);

// Returns InvalidArgument unless the tensors are the pooled embeddings of a
// whole job (not a shard), all have the same shape, and have a known input
// order. Does not read any tensor values.
absl::Status CheckFitsNpz(const TensorSet& set);

// Writes the arrays "ids" and "embeddings", both in input order.
absl::Status WriteNpz(const TensorSet& set, WorkFile& file);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_FORMATS_FILE_FORMATS_H_
