// The `likelihood` command, which computes each protein's log-likelihood.

#ifndef ESMARK_ENGINE_JOBS_LIKELIHOOD_JOB_H_
#define ESMARK_ENGINE_JOBS_LIKELIHOOD_JOB_H_

#include <string>

#include "absl/status/statusor.h"
#include "engine/jobs/job.h"

namespace esmark::internal::jobs {

struct LikelihoodJob : Job {
  // If true, each site's probabilities are written instead of the likelihood.
  bool per_site = false;
  // If true, one unmasked forward pass replaces masking each site in turn.
  bool single_pass = false;
};

// Writes a table in input order to `job.out`, and returns a one-line summary.
absl::StatusOr<std::string> RunLikelihoodJob(const LikelihoodJob& job);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_LIKELIHOOD_JOB_H_
