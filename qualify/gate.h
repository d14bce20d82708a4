#ifndef ESMARK_QUALIFY_GATE_H_
#define ESMARK_QUALIFY_GATE_H_

#include "perf/paired_run.h"
#include "report/analysis/change.h"

namespace esmark {

// Runs a paired run of two subjects, a few short rounds to each pair of fresh
// processes, until their comparison is no longer inconclusive, one drops out,
// or another pair would not fit into `seconds`.
void SampleUntilDecided(PairedRun& run, const ChangeRule& rule, double seconds);

}  // namespace esmark

#endif  // ESMARK_QUALIFY_GATE_H_
