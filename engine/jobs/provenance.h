#ifndef ESMARK_ENGINE_JOBS_PROVENANCE_H_
#define ESMARK_ENGINE_JOBS_PROVENANCE_H_

#include "absl/status/statusor.h"
#include "engine/engine.h"
#include "engine/jobs/job.h"
#include "engine/jobs/tensor_set.h"

namespace esmark {

// Loads the job's model, and passes on its warnings.
absl::StatusOr<Engine> LoadEngine(const Job& job);

// Which model computes, and how exactly. It is the same wherever the weights
// lie, and on any machine.
absl::StatusOr<Metadata> Provenance(const Job& job);

}  // namespace esmark

#endif  // ESMARK_ENGINE_JOBS_PROVENANCE_H_
