#ifndef ESMARK_REPORT_ANALYSIS_GATE_H_
#define ESMARK_REPORT_ANALYSIS_GATE_H_

#include "report/analysis/change.h"

namespace esmark::internal::report {

// What a regression gate samples from: two builds of a subject, timed in
// alternating rounds.
class GateSampler {
 public:
  virtual ~GateSampler() = default;

  // Times a round of each build. Returns false if either has dropped out.
  virtual bool RunRound() = 0;

  // Restarts each build in a new process.
  virtual void RestartProcesses() = 0;

  // Return the figures so far of the base build and of the new build.
  virtual BenchmarkRecord Base() const = 0;
  virtual BenchmarkRecord Fresh() const = 0;

  // Returns the time since sampling began.
  virtual double Seconds() const = 0;
};

// Repeatedly restarts both builds and times a few short rounds of each, then
// returns their comparison. It stops when the comparison is conclusive, when a
// build drops out, or when another pair of processes would not fit into
// `seconds`.
Change SampleUntilDecided(GateSampler& sampler, const ChangeRule& rule,
                          double seconds);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_GATE_H_
