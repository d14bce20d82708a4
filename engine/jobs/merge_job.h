#ifndef ESMARK_ENGINE_JOBS_MERGE_JOB_H_
#define ESMARK_ENGINE_JOBS_MERGE_JOB_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace esmark::jobs {

// Joins all shards of one job, in any order and either format, into the file
// that the job would have written whole. A shard that is missing, repeated or
// foreign is InvalidArgument. Returns a line that says what it wrote.
absl::StatusOr<std::string> MergeShards(
    absl::Span<const std::filesystem::path> paths,
    const std::filesystem::path& out);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_MERGE_JOB_H_
