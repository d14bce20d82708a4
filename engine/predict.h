// The predictions of a fine-tuned classifier or regressor.
//
//   ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load("my-classifier"));
//   ABSL_ASSIGN_OR_RETURN(Array values, Predict(engine, "MKTAYIAKQR"));

#ifndef ESMARK_ENGINE_PREDICT_H_
#define ESMARK_ENGINE_PREDICT_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "engine/engine.h"

namespace esmark {

// Returns [1, labels], or for a token classifier [residues, labels]. The values
// are probabilities, or a regressor's outputs. The protein is read as by
// Embed(), and runs whole. A model without such a head is InvalidArgument.
absl::StatusOr<Array> Predict(const Engine& engine, std::string_view protein);

// The same for many, as ids with cls and eos.
absl::StatusOr<std::vector<Array>> PredictIds(
    const Engine& engine, absl::Span<const TokenIds> proteins);

// Turns one protein's Output::kLogits into what Predict() returns.
Array PredictionsFrom(const Array& logits, const ModelDescription& model);

// Returns the labels that one row of those predicts: the likeliest, or all that
// are likelier than not, or for a regressor none.
std::vector<int> PredictedLabels(absl::Span<const float> row,
                                 ModelDescription::Problem problem);

}  // namespace esmark

#endif  // ESMARK_ENGINE_PREDICT_H_
