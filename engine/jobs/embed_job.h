// The `embed` command, which computes embeddings for each protein.

#ifndef ESMARK_ENGINE_JOBS_EMBED_JOB_H_
#define ESMARK_ENGINE_JOBS_EMBED_JOB_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "engine/embed.h"
#include "engine/jobs/resuming/resumable_job.h"

namespace esmark::internal::jobs {

struct EmbedJob : ResumableJob {
  EmbedOptions::Pool pool = EmbedOptions::Pool::kMean;
  // Such as "last", "all", "0,3,-1" or "30-33".
  std::string layers = "last";
  // If set, the logits are also written, to this file.
  std::filesystem::path logits;
};

// Writes the embeddings to `job.out`, and returns a one-line summary.
absl::StatusOr<std::string> RunEmbedJob(const EmbedJob& job);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_EMBED_JOB_H_
