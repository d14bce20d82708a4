#include "perf/scenarios/throughput.h"

#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "conformance/corpus.h"
#include "perf/scenarios/registry.h"

namespace esmark::internal::perf {

absl::StatusOr<Round> ThroughputScenario::RunRound(Harness& harness) {
  ABSL_ASSIGN_OR_RETURN(Round round, harness.EmbedMutants());
  round.value = round.tokens / round.seconds;
  return round;
}

std::vector<Workload> ThroughputWorkloads(const WorkloadContext& context) {
  Workload mixed = {.id = "throughput/{model}/mixed",
                    .new_scenario = ScenarioFactory<ThroughputScenario>(),
                    .proteins = MixedRound,
                    .tuned = true,
                    .gated_by_default = true};
  if (!context.on_cpu()) SizeForDevice(mixed);
  return {mixed};
}

std::vector<Workload> BatchWorkloads(const WorkloadContext& /*context*/) {
  constexpr int kResiduesEach = 250;
  std::vector<Workload> workloads;
  for (const int size : {1, 2, 10, 20, 50}) {
    const auto whole_batches = [size](const ModelCost& cost, int /*scale*/) {
      const int wanted = CountFor(90e9, cost, kResiduesEach, 2, 20);
      return conformance::Fragments((wanted + size - 1) / size * size,
                                    kResiduesEach);
    };
    workloads.push_back(
        {.id = absl::StrCat("batch/{model}/", size),
         .new_scenario = ScenarioFactory<ThroughputScenario>(),
         .proteins = whole_batches,
         .batch_size = size,
         .as_text = true,
         .gated_by_default = true,
         .sweep = {.sweep = "batch/{model}",
                   .title = "Tokens a second by batch size, {model}",
                   .point = absl::StrCat(size),
                   .ordered = true,
                   .axis = "Sequences in a batch"}});
  }
  return workloads;
}

}  // namespace esmark::internal::perf
