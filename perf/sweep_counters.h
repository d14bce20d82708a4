#ifndef ESMARK_PERF_SWEEP_COUNTERS_H_
#define ESMARK_PERF_SWEEP_COUNTERS_H_

#include "absl/types/span.h"
#include "perf/paired_run.h"

namespace esmark::internal::perf {

// Adds the counters that compare each point of a sweep with the same subject's
// other points: parallel efficiencies, and the batch size at which an
// accelerator saturates. The points must be in the order in which they were
// planned.
void AddSweepCounters(absl::Span<PairedRun::Outcome> sweep);

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_SWEEP_COUNTERS_H_
