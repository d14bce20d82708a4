// Runs a fine-tuned classifier or regressor on proteins.
//
// Example:
//
//   ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load("my-classifier"));
//   ABSL_ASSIGN_OR_RETURN(Array values, Predict(engine, "MKTAYIAKQR"));
//   std::vector<int> labels =
//       PredictedLabels(values.row(0), engine.description().problem);
//
// Thread safety: several threads may call these functions on one Engine at
// once.

#ifndef ESMARK_ENGINE_PREDICT_H_
#define ESMARK_ENGINE_PREDICT_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "engine/engine.h"

namespace esmark {

// Returns an array of shape [1, labels], or [residues, labels] for a token
// classifier. The values are probabilities, or a regressor's raw outputs.
// `protein` is parsed as Embed() parses it, and is never truncated or cut into
// windows.
//
// Returns InvalidArgument if `protein` is invalid, or if the model has no
// classification or regression head or does not use ESM's vocabulary. Other
// errors are those of Engine::Run().
absl::StatusOr<Array> Predict(const Engine& engine, std::string_view protein);

// Like Predict(), but returns an array for each of `proteins`, in order. Each
// is token ids that start with cls and end with eos.
absl::StatusOr<std::vector<Array>> PredictIds(
    const Engine& engine, absl::Span<const TokenIds> proteins);

// Converts one protein's Output::kLogits into what Predict() returns. It
// applies softmax for a single-label problem, and a sigmoid for a multi-label
// one.
Array PredictionsFrom(const Array& logits, const ModelDescription& model);

// Returns the indices of the labels that `row`, a row of Predict()'s result,
// predicts: the most probable label for a single-label problem, every label
// above 0.5 for a multi-label problem, and none for regression.
std::vector<int> PredictedLabels(absl::Span<const float> row,
                                 ModelDescription::Problem problem);

}  // namespace esmark

#endif  // ESMARK_ENGINE_PREDICT_H_
