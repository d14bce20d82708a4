#ifndef ESMARK_QUALIFY_GATE_SAMPLER_H_
#define ESMARK_QUALIFY_GATE_SAMPLER_H_

#include <functional>

#include "perf/paired_run.h"
#include "report/analysis/change.h"

namespace esmark::qualify {

// Samples a run of two subjects as SampleUntilDecided() does. `on_round` gets
// the share of `seconds` that has passed. Errors are in the run's outcomes.
void RunGate(perf::PairedRun& run, const report::ChangeRule& rule,
             double seconds, const std::function<void(double share)>& on_round);

}  // namespace esmark::qualify

#endif  // ESMARK_QUALIFY_GATE_SAMPLER_H_
