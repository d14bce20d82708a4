// Measures the time from starting the subject's process to receiving the
// embedding of one peptide.

#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "conformance/corpus.h"
#include "perf/scenario.h"
#include "perf/scenarios/registry.h"

namespace esmark::internal::perf {
namespace {

class StartUpScenario final : public Scenario {
 public:
  Traits traits() const override {
    return {.unit = "s", .higher_is_better = false};
  }

  absl::StatusOr<Round> RunRound(Harness& harness) override {
    ABSL_RETURN_IF_ERROR(harness.Restart());
    const double load_seconds = harness.workers.first().seconds();
    ABSL_ASSIGN_OR_RETURN(Round round, harness.EmbedMutants());
    round.seconds += load_seconds;
    round.value = round.seconds;
    return round;
  }
};

}  // namespace

std::vector<Workload> StartUpWorkloads(const WorkloadContext& /*context*/) {
  return {{.id = "load/{model}/first-output",
           .new_scenario = ScenarioFactory<StartUpScenario>(),
           .proteins =
               [](const ModelCost&, int) {
                 return conformance::Fragments(1, kPeptideResidues);
               },
           .gated_by_default = true}};
}

}  // namespace esmark::internal::perf
