#ifndef ESMARK_REPORT_ANALYSIS_GATE_H_
#define ESMARK_REPORT_ANALYSIS_GATE_H_

#include "report/analysis/change.h"

namespace esmark::report {

// Two builds of a subject, timed in turns.
class GateSampler {
 public:
  virtual ~GateSampler() = default;

  // Times a round of each. Returns false if either has dropped out.
  virtual bool RunRound() = 0;

  // Gives each a fresh process.
  virtual void Refresh() = 0;

  // Their figures so far.
  virtual BenchmarkRecord Base() const = 0;
  virtual BenchmarkRecord Fresh() const = 0;

  // Since sampling began.
  virtual double Seconds() const = 0;
};

// Runs a few short rounds with each pair of fresh processes. It stops when the
// comparison is no longer inconclusive, when one drops out, or when another
// pair would not fit into `seconds`.
Change SampleUntilDecided(GateSampler& sampler, const ChangeRule& rule,
                          double seconds);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_ANALYSIS_GATE_H_
