// A scenario is one kind of benchmark: it says what a round does, and what its
// figure means. Everything else is shared. Trial starts, tunes and watches one
// subject, and PairedRun interleaves the rounds of several.
//
// To add one, write a file in perf/scenarios with a subclass of Scenario and a
// function that returns its workloads, and name that function in
// perf/scenarios/registry.inc. start_up.cc is the shortest example.

#ifndef ESMARK_PERF_SCENARIO_H_
#define ESMARK_PERF_SCENARIO_H_

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/case.h"
#include "perf/audit.h"
#include "perf/harness.h"
#include "perf/workload.h"

namespace esmark::internal::perf {

// Each object drives one subject on one workload, and may keep state between
// rounds.
class Scenario {
 public:
  struct Traits {
    std::string_view unit;  // The unit of Round::value.
    bool higher_is_better = true;
    // Whether the subject does nothing but run the model for a whole round. If
    // so, its share of the ceiling and its energy are reported.
    bool keeps_subject_busy = false;
    std::optional<Capability> needs;
  };

  virtual ~Scenario() = default;

  virtual Traits traits() const = 0;

  // Called once, when the subject has been started and tuned. A warm-up round
  // follows.
  virtual absl::Status Prepare(Harness& /*harness*/) {
    return absl::OkStatus();
  }

  virtual absl::StatusOr<Round> RunRound(Harness& harness) = 0;

  // Returns about how many more rounds are needed, given that the user asked
  // for `asked`. Rounds are run until this returns zero or less.
  virtual int RoundsLeft(absl::Span<const Round> done, int asked) const {
    return asked - static_cast<int>(done.size());
  }

  // Returns the scenario's own processes. They are monitored for interference
  // together with the subject's.
  virtual std::vector<pid_t> Helpers() const { return {}; }

  // Adds the scenario's own figures to `record`, which already has a sample for
  // each of `rounds`.
  virtual void Describe(absl::Span<const Round> /*rounds*/,
                        BenchmarkRecord& /*record*/) const {}

  // Collect() and Judge() check the answers, like the two halves of a
  // conformance case. `esmark verify` calls Judge() on an object that has run
  // no round.
  virtual absl::StatusOr<conformance::Evidence> Collect(
      const Harness& harness, const conformance::Criteria& criteria,
      conformance::Oracle& oracle) const {
    return harness.audit.Collect(harness.launch.model.description.cost,
                                 criteria, oracle);
  }
  virtual std::vector<Check> Judge(
      const conformance::Evidence& evidence,
      const conformance::Criteria& criteria) const {
    return Audit::Judge(evidence, criteria);
  }
};

// Returns a Workload::new_scenario that passes `arguments` to a constructor.
template <typename Kind>
std::function<std::unique_ptr<Scenario>()> ScenarioFactory(
    const auto&... arguments) {
  return [=] { return std::make_unique<Kind>(arguments...); };
}

// Returns the capability that `workload` needs, if any. A subject that lacks it
// may skip the workload.
inline std::optional<Capability> NeedsOf(const Workload& workload) {
  return workload.as_text ? Capability::kTokenize
                          : workload.new_scenario()->traits().needs;
}

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_SCENARIO_H_
