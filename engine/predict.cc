#include "engine/predict.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/proteins/protein_model.h"

namespace esmark {
namespace {

using Problem = ModelDescription::Problem;

void ApplySoftmax(absl::Span<float> row) {
  const double largest = std::ranges::max(row);
  double sum = 0;
  for (const double logit : row) sum += std::exp(logit - largest);
  for (float& logit : row)
    logit = static_cast<float>(std::exp(logit - largest) / sum);
}

}  // namespace

absl::StatusOr<Array> Predict(const Engine& engine, std::string_view protein) {
  ABSL_ASSIGN_OR_RETURN(const TokenIds ids, internal::ReadProtein(protein));
  ABSL_ASSIGN_OR_RETURN(std::vector<Array> predictions,
                        PredictIds(engine, {ids}));
  return std::move(predictions.front());
}

absl::StatusOr<std::vector<Array>> PredictIds(
    const Engine& engine, absl::Span<const TokenIds> proteins) {
  const ModelDescription& model = engine.description();
  ABSL_RETURN_IF_ERROR(internal::CheckReadsProteins(model));
  if (model.head == ModelDescription::Head::kLanguageModel) {
    return absl::InvalidArgumentError(
        "this takes a fine-tuned classifier or regressor, or an adapter that "
        "holds one, and not " +
        model.architecture);
  }
  if (std::ranges::any_of(proteins, [](const TokenIds& ids) {
        return internal::ResidueCount(ids) < 1;
      }))
    return absl::InvalidArgumentError("a protein has no residue");
  ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> outputs,
                        engine.Run(proteins, {Output::kLogits}));
  std::vector<Array> predictions;
  predictions.reserve(outputs.size());
  for (const Outputs& each : outputs)
    predictions.push_back(PredictionsFrom(each.at(Output::kLogits), model));
  return predictions;
}

Array PredictionsFrom(const Array& logits, const ModelDescription& model) {
  Array values = model.head == ModelDescription::Head::kTokenClassifier
                     ? logits.Rows(1, logits.rows() - 2)
                     : logits;
  if (model.problem == Problem::kSingleLabel) {
    for (int64_t row = 0; row < values.rows(); ++row)
      ApplySoftmax(values.row(row));
  } else if (model.problem == Problem::kMultiLabel) {
    for (float& value : values.values) value = 1 / (1 + std::exp(-value));
  }
  return values;
}

std::vector<int> PredictedLabels(absl::Span<const float> row, Problem problem) {
  if (problem == Problem::kSingleLabel)
    return {static_cast<int>(std::ranges::max_element(row) - row.begin())};
  std::vector<int> labels;
  for (int i = 0; problem == Problem::kMultiLabel && i < std::ssize(row); ++i) {
    if (row[i] > 0.5F) labels.push_back(i);
  }
  return labels;
}

}  // namespace esmark
