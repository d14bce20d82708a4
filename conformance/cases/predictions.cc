#include "conformance/cases/predictions.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"
#include "conformance/corpus.h"
#include "conformance/layerwise/teacher_forcing.h"
#include "engine/predict.h"

namespace esmark::internal::conformance {
namespace {

constexpr int kPredictedProteins = 100;
constexpr int kProteinsForHead = 12;
constexpr float kProbingNoise = 0.01F;

double DistanceBetween(const Array& a, const Array& b) {
  if (a.shape != b.shape || a.values.empty()) return NAN;
  double squares = 0;
  for (size_t i = 0; i < a.values.size(); ++i)
    squares += std::pow(double{a.values[i]} - b.values[i], 2);
  return std::sqrt(squares);
}

Array WithProbingNoise(Array hidden, std::mt19937& random) {
  for (float& value : hidden.values)
    value *= random() % 2 == 0 ? 1 + kProbingNoise : 1 - kProbingNoise;
  return hidden;
}

// Adds the subject's logits to `evidence`, with the logits that the reference
// backend's head computes from the subject's hidden state, both with and
// without added noise.
absl::Status AddHeadEvidence(Session& session, Evidence& evidence) {
  const std::vector<TokenIds> proteins =
      TokenizeAll(MixedProteins(kProteinsForHead));
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<Outputs> outputs,
      session.Run(proteins, {Output::kHidden, Output::kLogits}));
  ABSL_ASSIGN_OR_RETURN(TeacherForcing teacher,
                        TeacherForcing::Load(session.launch().model));
  std::mt19937 random;
  for (size_t i = 0; i < proteins.size(); ++i) {
    const Array& hidden = outputs[i].at(Output::kHidden);
    ABSL_ASSIGN_OR_RETURN(const Array exact,
                          teacher.Logits(proteins[i], hidden));
    ABSL_ASSIGN_OR_RETURN(
        const Array noisy,
        teacher.Logits(proteins[i], WithProbingNoise(hidden, random)));
    evidence["head/actual"].Append(outputs[i].at(Output::kLogits));
    evidence["head/truth"].Append(exact);
    evidence["head/noisy"].Append(noisy);
  }
  return absl::OkStatus();
}

absl::StatusOr<Evidence> CollectPredictions(Session& session) {
  const Model& model = session.launch().model;
  const std::vector<TokenIds> proteins =
      TokenizeAll(MixedProteins(kPredictedProteins));
  ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> actual,
                        session.Run(proteins, {Output::kLogits}));
  ABSL_ASSIGN_OR_RETURN(
      const Engine fp32,
      Engine::Load(model.folder, JudgeOptions(model, Precision::kFp32)));
  ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> truth,
                        fp32.Run(proteins, {Output::kLogits}));
  Evidence evidence;
  for (size_t i = 0; i < proteins.size(); ++i) {
    evidence["actual"].Append(
        PredictionsFrom(actual[i].at(Output::kLogits), model.description));
    evidence["truth"].Append(
        PredictionsFrom(truth[i].at(Output::kLogits), model.description));
    evidence["logits/actual"].Append(actual[i].at(Output::kLogits));
    evidence["logits/truth"].Append(truth[i].at(Output::kLogits));
  }
  ABSL_RETURN_IF_ERROR(AddHeadEvidence(session, evidence));
  return evidence;
}

// A fine-tuned head has no measured budget, and its logits may be near zero by
// chance. So an error in the logits is expressed as the relative error of the
// hidden state that would cause it, or relative to the logits themselves if
// that is smaller.
std::vector<Check> JudgePredictions(const Evidence& evidence,
                                    const Criteria& criteria) {
  const auto rms = [](const Array& a, const Array& b) {
    return DistanceBetween(a, b) / std::sqrt(a.values.size());
  };
  const Array& exact = Find(evidence, "head/truth");
  const double scale =
      std::max(rms(Find(evidence, "head/noisy"), exact) / kProbingNoise,
               rms(exact, Array(exact.shape)));
  const bool usable =
      PredictionsOf(evidence, kProblemTypes.front()).has_value();
  std::vector<Check> checks = {{"unusable_outputs", usable ? 0.0 : NAN, 0}};
  if (!criteria.judges_accuracy()) return checks;
  checks.push_back({"head_against_own_hidden",
                    rms(Find(evidence, "head/actual"), exact) / scale,
                    criteria.Limit("hidden/rms")});
  // A head may depend on a single token, so it gets the worst token's budget.
  checks.push_back(
      {"logits",
       rms(Find(evidence, "logits/actual"), Find(evidence, "logits/truth")) /
           scale,
       criteria.Limit("hidden/worst_token")});
  return checks;
}

}  // namespace

std::optional<PredictionRecord> PredictionsOf(const Evidence& evidence,
                                              std::string_view problem_type) {
  const Array& actual = Find(evidence, "actual");
  const Array& truth = Find(evidence, "truth");
  const auto* found = absl::c_find(kProblemTypes, problem_type);
  if (found == kProblemTypes.end() || truth.values.empty() ||
      actual.shape != truth.shape || !AllFinite(actual) || !AllFinite(truth))
    return std::nullopt;
  const auto problem =
      static_cast<ModelDescription::Problem>(found - kProblemTypes.begin());
  PredictionRecord record = {
      .predictions = static_cast<int>(truth.rows()),
      .largest_change = LargestDifference(
          actual,
          std::vector<double>(truth.values.begin(), truth.values.end()))};
  for (int64_t row = 0; row < truth.rows(); ++row) {
    if (PredictedLabels(actual.row(row), problem) !=
        PredictedLabels(truth.row(row), problem))
      ++record.changed;
  }
  return record;
}

std::vector<Case> PredictionCases() {
  return {{.id = kPredictionsCase,
           .collect = CollectPredictions,
           .judge = JudgePredictions,
           .first_edition = 4,
           .heads = Case::Heads::kClassifier}};
}

}  // namespace esmark::internal::conformance
