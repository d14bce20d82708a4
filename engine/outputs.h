// The outputs that Engine::Run() can compute, and their shapes.
//
// Example:
//
//   ABSL_ASSIGN_OR_RETURN(
//       std::vector<Outputs> outputs,
//       engine.Run({Tokenize("MKTAYIAK")}, {Output::kHidden, Output::kMean}));
//   const Array& hidden = outputs[0].at(Output::kHidden);  // 10 rows.
//
// The functions here are thread-safe, and cannot fail.

#ifndef ESMARK_ENGINE_OUTPUTS_H_
#define ESMARK_ENGINE_OUTPUTS_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "base/array.h"
#include "engine/models/description.h"

namespace esmark {

// An output for one sequence. In the shapes, `tokens` includes cls and eos, and
// `width` is the hidden size.
enum class Output {
  kLogits,    // [tokens, vocabulary]. For a classifier, see OutputShape().
  kHidden,    // [tokens, width]: the last layer, after the final norm.
  kMean,      // [width]: the mean of kHidden without its first and last row.
  kLayers,    // [layers + 1, tokens, width], as transformers' hidden_states.
  kContacts,  // [tokens - 2, tokens - 2], if the model has a contact head.
};

// The outputs that were requested for one sequence.
using Outputs = std::map<Output, Array>;

inline constexpr std::array<std::string_view, 5> kOutputNames = {
    "logits", "hidden", "mean", "layers", "contacts"};

inline std::string_view Name(Output output) {
  return kOutputNames[static_cast<int>(output)];
}

// Returns the shape of `output` for a sequence of `tokens` tokens, assuming a
// language-model head.
inline std::vector<int64_t> ShapeOf(Output output, const ModelShape& model,
                                    int64_t tokens) {
  if (output == Output::kLogits) return {tokens, model.vocabulary};
  if (output == Output::kHidden) return {tokens, model.width};
  if (output == Output::kMean) return {model.width};
  if (output == Output::kContacts)
    return std::vector(2, std::max<int64_t>(tokens - 2, 0));
  return {model.layers + 1, tokens, model.width};
}

// Like ShapeOf(), but for any head. A classifier's logits have a column for
// each label, and a single row if it pools the sequence. For a model with a
// decoder, `tokens` counts the decoder's tokens.
inline std::vector<int64_t> OutputShape(Output output,
                                        const ModelDescription& model,
                                        int64_t tokens) {
  if (output != Output::kLogits) return ShapeOf(output, model.shape, tokens);
  return {model.pooling == ModelDescription::Pooling::kNone ? tokens : 1,
          model.logits};
}

}  // namespace esmark

#endif  // ESMARK_ENGINE_OUTPUTS_H_
