// Measures how many residues per second the subject tokenizes.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "conformance/cases/evidence.h"
#include "conformance/corpus.h"
#include "perf/scenario.h"
#include "perf/scenarios/registry.h"

namespace esmark::internal::perf {
namespace {

// A round is long enough that sending the ids as JSON is a small part of it.
constexpr double kTokenizerSeconds = 0.3;
constexpr double kMostPasses = 1e5;

class TokenizerScenario final : public Scenario {
 public:
  Traits traits() const override {
    return {.unit = "residues/s", .needs = Capability::kTokenize};
  }

  // The number of passes takes a few rounds to settle.
  absl::Status Prepare(Harness& harness) override {
    ABSL_RETURN_IF_ERROR(RunRound(harness).status());
    return RunRound(harness).status();
  }

  absl::StatusOr<Round> RunRound(Harness& harness) override {
    const std::vector<std::string> texts = harness.Mutants();
    Subject& subject = harness.workers.first();
    ABSL_ASSIGN_OR_RETURN(const std::vector<TokenIds> ids,
                          subject.Tokenize(texts, passes_));
    Round round = {.seconds = subject.seconds()};
    for (size_t i = 0; i < texts.size(); ++i) {
      // Ids are cheap to check, so all of them are.
      if (ids[i] != Tokenize(texts[i])) ++wrong_texts_;
      round.value +=
          static_cast<double>(texts[i].size()) * passes_ / round.seconds;
    }
    if (harness.warming_up)
      passes_ = static_cast<int>(std::clamp(
          passes_ * kTokenizerSeconds / round.seconds, 1.0, kMostPasses));
    return round;
  }

  absl::StatusOr<conformance::Evidence> Collect(
      const Harness& /*harness*/, const conformance::Criteria& /*criteria*/,
      conformance::Oracle& /*oracle*/) const override {
    return conformance::Evidence{
        {"wrong_texts", conformance::Scalar(wrong_texts_)}};
  }

  std::vector<Check> Judge(
      const conformance::Evidence& evidence,
      const conformance::Criteria& /*criteria*/) const override {
    return {{"wrong_texts", conformance::ScalarOf(evidence, "wrong_texts"), 0}};
  }

 private:
  int passes_ = 1;
  int wrong_texts_ = 0;
};

}  // namespace

std::vector<Workload> TokenizerWorkloads(const WorkloadContext& /*context*/) {
  return {{.id = "tokenizer/mixed",
           .new_scenario = ScenarioFactory<TokenizerScenario>(),
           .proteins = [](const ModelCost&,
                          int) { return conformance::MixedProteins(64); },
           .gated_by_default = true}};
}

}  // namespace esmark::internal::perf
