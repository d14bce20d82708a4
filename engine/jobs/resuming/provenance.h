#ifndef ESMARK_ENGINE_JOBS_RESUMING_PROVENANCE_H_
#define ESMARK_ENGINE_JOBS_RESUMING_PROVENANCE_H_

#include "engine/jobs/formats/tensor_set.h"
#include "engine/jobs/job.h"

namespace esmark::jobs {

// Which model computes, and how exactly. It is the same wherever the weights
// lie, and on any machine.
// The model must have been loaded with EngineOptions::hash_weights.
Metadata Provenance(const Job& job, const LoadReport& report);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_RESUMING_PROVENANCE_H_
