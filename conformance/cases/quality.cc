#include "conformance/cases/quality.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/cases/cases.h"
#include "conformance/cases/evidence.h"
#include "conformance/cases/tasks.h"
#include "conformance/golden/sketch.h"

namespace esmark::internal::conformance {
namespace {

constexpr char kMasksKey[] = "quality/masks";
constexpr char kMeansKey[] = "quality/mean";
constexpr char kScanKey[] = "scan/masked";

using RunModel = absl::FunctionRef<absl::StatusOr<std::vector<Outputs>>(
    absl::Span<const TokenIds>, absl::Span<const Output>)>;

double CrossEntropy(absl::Span<const float> logits, int32_t answer) {
  const double largest = std::ranges::max(logits);
  double sum = 0;
  for (const double logit : logits) sum += std::exp(logit - largest);
  return std::log(sum) + largest - logits[answer];
}

absl::StatusOr<Evidence> MeasureQuality(RunModel run) {
  const Probe& probe = GetProbe("quality");
  ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> outputs,
                        run(probe.sequences, {Output::kLogits, Output::kMean}));
  const Array logits = LogitsAtMasks(probe.sequences, outputs);
  Array masks({logits.rows(), 2});
  for (int64_t i = 0; i < logits.rows(); ++i) {
    masks.row(i)[0] =
        static_cast<float>(CrossEntropy(logits.row(i), probe.answers[i]));
    masks.row(i)[1] = Predicts(logits.row(i), probe.answers[i]) ? 1 : 0;
  }
  const std::vector<TokenIds>& sites = GetProbe("scan").sequences;
  ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> scan,
                        run(sites, {Output::kLogits}));
  return Evidence{{kMasksKey, masks},
                  {kMeansKey, SketchOf(outputs, Output::kMean, /*whole=*/true)},
                  {kScanKey, WholeSketch(LogitsAtMasks(sites, scan))}};
}

absl::StatusOr<Evidence> CollectQuality(Session& session) {
  ABSL_ASSIGN_OR_RETURN(Evidence evidence, MeasureQuality(std::bind_front(
                                               &Session::Run, &session)));
  if (session.criteria().truth() != nullptr) return evidence;
  const Model& model = session.launch().model;
  ABSL_ASSIGN_OR_RETURN(
      const Engine fp32,
      Engine::Load(model.folder, JudgeOptions(model, Precision::kFp32)));
  ABSL_ASSIGN_OR_RETURN(Evidence truth,
                        MeasureQuality(std::bind_front(&Engine::Run, &fp32)));
  for (auto& [name, array] : truth)
    evidence["truth/" + name] = std::move(array);
  return evidence;
}

// The quality figures are reported but not judged, since a correct 8-bit
// runtime may well lose a percent. Only the embeddings have a budget.
std::vector<Check> JudgeQuality(const Evidence& evidence,
                                const Criteria& criteria) {
  std::vector<Check> checks = {
      {"unusable_outputs", QualityOf(evidence, criteria) ? 0.0 : NAN, 0}};
  if (criteria.judges_accuracy()) {
    checks.push_back({"worst_mean",
                      Compare(Find(evidence, kMeansKey),
                              Truth(evidence, criteria, kMeansKey))
                          .worst_token,
                      criteria.Limit("fresh/worst_mean")});
  }
  return checks;
}

double MeanOfColumn(const Array& rows, int column) {
  double sum = 0;
  for (int64_t row = 0; row < rows.rows(); ++row) sum += rows.row(row)[column];
  return sum / static_cast<double>(rows.rows());
}

// Returns the mean cosine similarity between the rows of two whole sketches. An
// all-zero row counts as a cosine of zero.
double MeanCosine(const Array& actual, const Array& truth) {
  const auto dot = [](absl::Span<const float> a, absl::Span<const float> b) {
    return std::inner_product(a.begin(), a.end() - 1, b.begin(), 0.0,
                              std::plus(), std::multiplies<double>());
  };
  double sum = 0;
  for (int64_t row = 0; row < truth.rows(); ++row) {
    const absl::Span<const float> a = actual.row(row);
    const absl::Span<const float> b = truth.row(row);
    if (const double norms = std::sqrt(dot(a, a) * dot(b, b)); norms > 0)
      sum += dot(a, b) / norms;
  }
  return sum / static_cast<double>(truth.rows());
}

}  // namespace

std::optional<QualityRecord> QualityOf(const Evidence& evidence,
                                       const Criteria& criteria) {
  for (const char* key : {kMasksKey, kMeansKey, kScanKey}) {
    const Array& actual = Find(evidence, key);
    const Array& truth = Truth(evidence, criteria, key);
    if (truth.values.empty() || actual.shape != truth.shape ||
        !AllFinite(actual) || !AllFinite(truth))
      return std::nullopt;
  }
  const Array& masks = Find(evidence, kMasksKey);
  const Array& scan = Find(evidence, kScanKey);
  const TokenIds& wild_type = GetProbe("scan").answers;
  if (masks.shape !=
          std::vector<int64_t>{std::ssize(GetProbe("quality").answers), 2} ||
      scan.rows() != std::ssize(wild_type) ||
      scan.columns() <= std::ssize(kVocabulary))
    return std::nullopt;
  const Array& fp32_masks = Truth(evidence, criteria, kMasksKey);
  const double correlation =
      ScanCorrelation(scan, Truth(evidence, criteria, kScanKey), wild_type);
  return QualityRecord{
      .masks = static_cast<int>(masks.rows()),
      .accuracy = MeanOfColumn(masks, 1),
      .fp32_accuracy = MeanOfColumn(fp32_masks, 1),
      .perplexity = std::exp(MeanOfColumn(masks, 0)),
      .fp32_perplexity = std::exp(MeanOfColumn(fp32_masks, 0)),
      .embedding_cosine = MeanCosine(Find(evidence, kMeansKey),
                                     Truth(evidence, criteria, kMeansKey)),
      // A scan whose scores are all equal has no ranks.
      .scan_correlation = std::isnan(correlation) ? 0 : correlation};
}

std::vector<Case> QualityCases() {
  return {{.id = kQualityCase,
           .collect = CollectQuality,
           .judge = JudgeQuality,
           .first_edition = 4,
           .needs_pretrained_weights = true,
           .heads = Case::Heads::kLanguageModel}};
}

}  // namespace esmark::internal::conformance
