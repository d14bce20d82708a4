#ifndef ESMARK_ENGINE_JOBS_LIKELIHOOD_JOB_H_
#define ESMARK_ENGINE_JOBS_LIKELIHOOD_JOB_H_

#include <string>

#include "absl/status/statusor.h"
#include "engine/jobs/job.h"

namespace esmark::jobs {

struct LikelihoodJob : Job {
  bool per_site = false;  // Whether to write each site's probabilities instead.
  bool single_pass = false;  // Whether to mask no site.
};

// Writes a table in the order of the input. Returns a line that says what it
// wrote.
absl::StatusOr<std::string> RunLikelihoodJob(const LikelihoodJob& job);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_LIKELIHOOD_JOB_H_
