#ifndef ESMARK_PERF_SCENARIOS_THROUGHPUT_H_
#define ESMARK_PERF_SCENARIOS_THROUGHPUT_H_

#include "absl/status/statusor.h"
#include "perf/scenario.h"

namespace esmark::internal::perf {

// Measures tokens per second when all of a round's work is available from the
// start. MLPerf calls this the Offline scenario.
class ThroughputScenario : public Scenario {
 public:
  Traits traits() const override {
    return {.unit = "tokens/s", .keeps_subject_busy = true};
  }

  absl::StatusOr<Round> RunRound(Harness& harness) override;
};

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_SCENARIOS_THROUGHPUT_H_
