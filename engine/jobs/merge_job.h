// The `merge` command, which combines the outputs of a sharded job.

#ifndef ESMARK_ENGINE_JOBS_MERGE_JOB_H_
#define ESMARK_ENGINE_JOBS_MERGE_JOB_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace esmark::internal::jobs {

// Merges all shards of one job into the file that the job would have written
// without sharding, and returns a one-line summary. The shards may be in any
// order, and each may be safetensors or HDF5. Returns InvalidArgument if a
// shard is missing, is repeated, or belongs to another job.
absl::StatusOr<std::string> MergeShards(
    absl::Span<const std::filesystem::path> paths,
    const std::filesystem::path& out);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_MERGE_JOB_H_
