// Runs a job that computes tensors for each record of a FASTA file. Finished
// results go to a journal, so the job can resume after a kill or a full disk.

#ifndef ESMARK_ENGINE_JOBS_RESUMING_RESUMABLE_JOB_H_
#define ESMARK_ENGINE_JOBS_RESUMING_RESUMABLE_JOB_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "engine/engine.h"
#include "engine/jobs/formats/tensor_file.h"
#include "engine/jobs/input/long_proteins.h"
#include "engine/jobs/job.h"
#include "engine/jobs/resuming/shards.h"

namespace esmark::internal::jobs {

struct ResumableJob : Job {
  LongPolicy long_policy = LongPolicy::kWhole;
  std::optional<Shard> shard;
  bool restart = false;  // Whether to drop the work of an earlier run.
};

struct OutputFile {
  std::filesystem::path path;
  TensorFormat format;
  std::string content;  // Such as "embeddings".
};

// What a job computes.
struct Task {
  Metadata settings;
  // Extra metadata for individual output files, keyed by the file's index.
  std::map<size_t, Metadata> file_metadata;
  int max_whole_residues = kMaxSequenceTokens;
  // Returns the shape of a protein's tensor in the output file at index `file`.
  std::function<std::vector<int64_t>(size_t file, int residues)> shape;
  // Computes a batch. The result is indexed by protein and then by output file.
  std::function<absl::StatusOr<std::vector<std::vector<Array>>>(
      absl::Span<const TokenIds>)>
      compute;
};

// Validates the whole input, calls `plan` to learn what to compute, computes
// whatever the journal next to `job.out` does not hold yet, and then writes
// `files`. Returns a one-line summary.
absl::StatusOr<std::string> RunResumably(
    const ResumableJob& job, absl::Span<const OutputFile> files,
    absl::FunctionRef<absl::StatusOr<Task>(Engine&)> plan);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_RESUMING_RESUMABLE_JOB_H_
