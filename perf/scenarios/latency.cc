// Measures the latency of a single-sequence request when nothing else is
// queued. MLPerf calls this the SingleStream scenario.

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "conformance/corpus.h"
#include "perf/scenario.h"
#include "perf/scenarios/registry.h"
#include "result/statistics.h"

namespace esmark::internal::perf {
namespace {

// A percentile is reported only if at least this many requests lie above it.
constexpr double kLeastBeyondPercentile = 10;

constexpr std::array kGatedLengths = {50, 4000};

class LatencyScenario final : public Scenario {
 public:
  explicit LatencyScenario(int least_rounds) : least_rounds_(least_rounds) {}

  Traits traits() const override {
    return {.unit = "s", .higher_is_better = false};
  }

  absl::StatusOr<Round> RunRound(Harness& harness) override {
    ABSL_ASSIGN_OR_RETURN(Round round, harness.EmbedMutants());
    round.value = Mean(round.requests);
    return round;
  }

  int RoundsLeft(absl::Span<const Round> done, int asked) const override {
    return Scenario::RoundsLeft(done, std::max(asked, least_rounds_));
  }

  void Describe(absl::Span<const Round> rounds,
                BenchmarkRecord& record) const override {
    for (const Round& round : rounds)
      std::ranges::copy(round.requests, std::back_inserter(record.requests));
    const auto count = static_cast<double>(record.requests.size());
    for (const int percent : {50, 90, 99}) {
      if (count * (100 - percent) / 100 < kLeastBeyondPercentile) break;
      record.counters[absl::StrCat("p", percent, "_seconds")] =
          Quantile(record.requests, percent / 100.0);
    }
  }

 private:
  const int least_rounds_;
};

Workload LatencyOfLength(int residues) {
  return {.id = absl::StrCat("latency/{model}/", residues),
          .new_scenario = ScenarioFactory<LatencyScenario>(/*least_rounds=*/0),
          .proteins =
              [residues](const ModelCost& cost, int /*scale*/) {
                return conformance::Fragments(
                    CountFor(25e9, cost, residues, 1, 30), residues);
              },
          .batch_size = 1,
          .tuned = true};
}

// Returns the lengths to time besides kGatedLengths: 1,000, and any length that
// a latency filter ends in.
std::set<int> LengthsOnRequest(const Settings& settings) {
  std::set<int> lengths = {1000};
  for (const std::string& filter : settings.filters) {
    if (int residues = 0;
        absl::StrContains(filter, "latency") &&
        absl::SimpleAtoi(filter.substr(filter.rfind('/') + 1), &residues) &&
        residues >= 1 && residues <= kMaxSequenceTokens - 2)
      lengths.insert(residues);
  }
  for (const int residues : kGatedLengths) lengths.erase(residues);
  return lengths;
}

}  // namespace

std::vector<Workload> LatencyWorkloads(const WorkloadContext& context) {
  std::vector<Workload> workloads;
  for (const int residues : kGatedLengths)
    workloads.emplace_back(LatencyOfLength(residues)).gated_by_default = true;
  for (const int residues : LengthsOnRequest(context.settings))
    workloads.emplace_back(LatencyOfLength(residues)).first_edition = 4;
  // p99 needs a thousand requests.
  workloads.push_back(
      {.id = "latency/{model}/tail",
       .new_scenario = ScenarioFactory<LatencyScenario>(/*least_rounds=*/20),
       .proteins =
           [](const ModelCost&, int) {
             return conformance::Fragments(50, kPeptideResidues);
           },
       .batch_size = 1,
       .tuned = true,
       .first_edition = 3});
  return workloads;
}

}  // namespace esmark::internal::perf
