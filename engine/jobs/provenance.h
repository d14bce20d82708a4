#ifndef ESMARK_ENGINE_JOBS_PROVENANCE_H_
#define ESMARK_ENGINE_JOBS_PROVENANCE_H_

#include "absl/status/statusor.h"
#include "engine/jobs/job.h"
#include "engine/jobs/tensor_set.h"

namespace esmark {

// Which model computes, and how exactly. It is the same wherever the weights
// lie, and on any machine.
absl::StatusOr<Metadata> Provenance(const Job& job);

}  // namespace esmark

#endif  // ESMARK_ENGINE_JOBS_PROVENANCE_H_
