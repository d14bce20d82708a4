// The `predict` command, which runs a classifier or regressor on each protein.

#ifndef ESMARK_ENGINE_JOBS_PREDICT_JOB_H_
#define ESMARK_ENGINE_JOBS_PREDICT_JOB_H_

#include <string>

#include "absl/status/statusor.h"
#include "engine/jobs/input/long_proteins.h"
#include "engine/jobs/job.h"

namespace esmark::internal::jobs {

struct PredictJob : Job {
  LongPolicy long_policy = LongPolicy::kWhole;
};

// Writes a table in input order to `job.out`, and returns a one-line summary.
// The table has a row for each record, or for each residue if the model is a
// token classifier.
absl::StatusOr<std::string> RunPredictJob(const PredictJob& job);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_PREDICT_JOB_H_
