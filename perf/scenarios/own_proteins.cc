// Measures throughput on a sample of the user's proteins, and extrapolates the
// time for the whole file.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "conformance/protein_sample.h"
#include "perf/scenario.h"
#include "perf/scenarios/registry.h"
#include "perf/scenarios/throughput.h"
#include "result/statistics.h"

namespace esmark::internal::perf {
namespace {

class OwnProteinsScenario final : public ThroughputScenario {
 public:
  explicit OwnProteinsScenario(
      std::shared_ptr<const conformance::ProteinSample> sample)
      : sample_(std::move(sample)) {}

  absl::Status Prepare(Harness& harness) override {
    const ModelCost& cost = harness.launch.model.description.cost;
    double operations = 0;
    for (const std::string& protein : harness.proteins)
      operations += cost.Flops(protein.size() + 2);
    // A few very long proteins can take most of a file's time and still be
    // absent from the sample, so extrapolate by operations rather than by
    // tokens.
    rounds_in_file_ = sample_->Operations(cost) / operations;
    proteins_in_round_ = static_cast<double>(harness.proteins.size());
    return absl::OkStatus();
  }

  void Describe(absl::Span<const Round> rounds,
                BenchmarkRecord& record) const override {
    std::vector<double> seconds;
    for (const Round& round : rounds) seconds.push_back(round.seconds);
    record.conditions = sample_->Condition();
    record.counters["proteins_per_second"] =
        proteins_in_round_ / Median(seconds);
    record.counters["whole_file_seconds"] = rounds_in_file_ * Median(seconds);
  }

 private:
  const std::shared_ptr<const conformance::ProteinSample> sample_;
  double rounds_in_file_ = 0;
  double proteins_in_round_ = 0;
};

}  // namespace

std::vector<Workload> OwnProteinWorkloads(const WorkloadContext& context) {
  if (context.settings.fasta.empty()) return {};
  const auto sample = context.own_proteins;
  const auto round = [sample](const ModelCost& cost, int scale) {
    return sample->PickResidues(sample->CountFor(330e9, cost, 6, 512) *
                                ((scale + 1) / 2));
  };
  Workload custom = {
      .id = "throughput/{model}/custom",
      .new_scenario = ScenarioFactory<OwnProteinsScenario>(sample),
      .proteins = round,
      .tuned = true,
      .gated_by_default = true,
      .uses_own_proteins = true,
      .first_edition = 4};
  if (!context.on_cpu()) SizeForDevice(custom);
  return {custom};
}

}  // namespace esmark::internal::perf
