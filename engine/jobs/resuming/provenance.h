#ifndef ESMARK_ENGINE_JOBS_RESUMING_PROVENANCE_H_
#define ESMARK_ENGINE_JOBS_RESUMING_PROVENANCE_H_

#include "engine/jobs/formats/tensor_set.h"
#include "engine/jobs/job.h"

namespace esmark::internal::jobs {

// Returns the metadata that identifies a job's model, precision and backend. It
// is the same on any machine and wherever the weights are stored, except that
// an unknown model is named after its folder. The model must have been loaded
// with EngineOptions::hash_weights.
Metadata Provenance(const Job& job, const LoadReport& report);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_RESUMING_PROVENANCE_H_
