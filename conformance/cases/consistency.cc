#include "conformance/cases/consistency.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"
#include "conformance/corpus.h"
#include "conformance/golden/sketch.h"
#include "conformance/layerwise/teacher_forcing.h"

namespace esmark::internal::conformance {
namespace {

constexpr char kOwnMean[] = "own/mean";
constexpr char kMeanOfHidden[] = "own/mean-of-hidden";

constexpr std::array kResiduesInBatch = {1, 2, 15, 60, 300, 1100};

Array MeanOfResidues(const Array& hidden) {
  std::vector<double> sums(hidden.columns());
  for (int64_t token = 1; token + 1 < hidden.rows(); ++token)
    std::ranges::transform(sums, hidden.row(token), sums.begin(), std::plus());
  Array mean({hidden.columns()});
  const auto residues = static_cast<double>(hidden.rows() - 2);
  std::ranges::transform(sums, mean.values.begin(), [=](double sum) {
    return static_cast<float>(sum / residues);
  });
  return mean;
}

// Collects the mean both with and without the hidden state. Benchmarks request
// only the mean, and a subject may have a separate code path for that.
absl::StatusOr<Evidence> CollectMeans(Session& session) {
  std::vector<TokenIds> sequences;
  sequences.reserve(kResiduesInBatch.size());
  for (const int residues : kResiduesInBatch)
    sequences.push_back(Tokenize(Fragments(2, residues).back()));
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<Outputs> both,
      session.Run(sequences, {Output::kHidden, Output::kMean}));
  ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> alone,
                        session.Run(sequences, {Output::kMean}));
  Evidence evidence = {{"alone", SketchOf(alone, Output::kMean)},
                       {"with-hidden", SketchOf(both, Output::kMean)}};
  AddOwnMeans(both, evidence);
  return evidence;
}

std::vector<Check> JudgeMeans(const Evidence& evidence,
                              const Criteria& criteria) {
  std::vector<Check> checks;
  CheckOwnMeans(evidence, criteria, checks);
  checks.push_back(
      {"mean_asked_alone",
       Compare(Find(evidence, "alone"), Find(evidence, "with-hidden"))
           .worst_token,
       criteria.Limit("invariance/mean/worst_token")});
  return checks;
}

absl::StatusOr<Evidence> CollectLogits(Session& session) {
  const std::vector<TokenIds>& sequences = GetProbe("proteins").sequences;
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<Outputs> outputs,
      session.Run(sequences, {Output::kHidden, Output::kLogits}));
  ABSL_ASSIGN_OR_RETURN(TeacherForcing teacher,
                        TeacherForcing::Load(session.launch().model));
  Array truth;
  for (size_t i = 0; i < sequences.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(
        const Array logits,
        teacher.Logits(sequences[i], outputs[i].at(Output::kHidden)));
    truth.Append(Sketch(logits));
  }
  return Evidence{{"actual", SketchOf(outputs, Output::kLogits)},
                  {"truth", truth}};
}

std::vector<Check> JudgeLogits(const Evidence& evidence,
                               const Criteria& criteria) {
  std::vector<Check> checks;
  CheckDistance(Find(evidence, "actual"), Find(evidence, "truth"), criteria,
                "own/logits", "", checks);
  return checks;
}

}  // namespace

void AddOwnMeans(absl::Span<const Outputs> outputs, Evidence& evidence) {
  evidence[kOwnMean] = SketchOf(outputs, Output::kMean);
  Array& exact = evidence[kMeanOfHidden];
  for (const Outputs& sequence : outputs)
    exact.Append(Sketch(MeanOfResidues(sequence.at(Output::kHidden))));
}

void CheckOwnMeans(const Evidence& evidence, const Criteria& criteria,
                   std::vector<Check>& checks) {
  checks.push_back(
      {"mean_against_own_hidden",
       Compare(Find(evidence, kOwnMean), Find(evidence, kMeanOfHidden))
           .worst_token,
       criteria.Limit("own/mean/worst_token")});
}

std::vector<Case> ConsistencyCases() {
  std::vector<Case> cases = {
      {"consistency/{model}/mean", CollectMeans, JudgeMeans},
      {"consistency/{model}/logits", CollectLogits, JudgeLogits}};
  cases.back().heads = Case::Heads::kLanguageModel;
  for (Case& test : cases) test.first_edition = 4;
  return cases;
}

}  // namespace esmark::internal::conformance
