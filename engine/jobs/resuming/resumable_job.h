// Runs a job that makes tensors of each record of a FASTA file, and that a kill
// or a full disk only interrupts.

#ifndef ESMARK_ENGINE_JOBS_RESUMING_RESUMABLE_JOB_H_
#define ESMARK_ENGINE_JOBS_RESUMING_RESUMABLE_JOB_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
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

namespace esmark::jobs {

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
  // What only one of the files says of itself, by its index.
  std::map<size_t, Metadata> file_metadata;
  int max_whole_residues = kMaxSequenceTokens;
  // Of a protein's tensor in each of the files.
  std::function<std::vector<int64_t>(size_t file, int residues)> shape;
  // For each protein, its tensor in each of the files.
  std::function<absl::StatusOr<std::vector<std::vector<Array>>>(
      absl::Span<const TokenIds>)>
      compute;
};

// Checks all input, has `plan` say what to compute, resumes the journal
// beside `job.out`, and then builds `files`. Returns a line that says what it
// wrote.
absl::StatusOr<std::string> RunResumably(
    const ResumableJob& job, absl::Span<const OutputFile> files,
    absl::FunctionRef<absl::StatusOr<Task>(Engine&)> plan);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_RESUMING_RESUMABLE_JOB_H_
