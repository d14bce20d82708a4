#ifndef ESMARK_QUALIFY_GATE_SAMPLER_H_
#define ESMARK_QUALIFY_GATE_SAMPLER_H_

#include <functional>

#include "perf/paired_run.h"
#include "report/analysis/change.h"

namespace esmark::internal::qualify {

// Runs a regression gate: times the two subjects of `run` with
// SampleUntilDecided(). `on_round` receives the share of `seconds` that has
// passed. Errors are reported in the run's outcomes.
void RunGate(perf::PairedRun& run, const report::ChangeRule& rule,
             double seconds, const std::function<void(double share)>& on_round);

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_GATE_SAMPLER_H_
