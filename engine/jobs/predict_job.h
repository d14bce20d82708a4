#ifndef ESMARK_ENGINE_JOBS_PREDICT_JOB_H_
#define ESMARK_ENGINE_JOBS_PREDICT_JOB_H_

#include <string>

#include "absl/status/statusor.h"
#include "engine/jobs/input/long_proteins.h"
#include "engine/jobs/job.h"

namespace esmark::jobs {

struct PredictJob : Job {
  LongPolicy long_policy = LongPolicy::kWhole;
};

// Writes a table with a row for each record in the order of the input, or for a
// token classifier a row for each residue. Returns a line that says what it
// wrote.
absl::StatusOr<std::string> RunPredictJob(const PredictJob& job);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_PREDICT_JOB_H_
