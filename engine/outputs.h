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

// What a model can say about one sequence. Tokens include cls and eos.
enum class Output {
  kLogits,  // [tokens, vocabulary]; a classifier has labels, and maybe one row.
  kHidden,  // [tokens, width]: the last layer, normed.
  kMean,    // [width]: the mean of kHidden without its first and last row.
  kLayers,  // [layers + 1, tokens, width], as transformers' hidden_states.
  kContacts,  // [tokens - 2, tokens - 2], if the model has a contact head.
};

using Outputs = std::map<Output, Array>;

inline constexpr std::array<std::string_view, 5> kOutputNames = {
    "logits", "hidden", "mean", "layers", "contacts"};

inline std::string_view Name(Output output) {
  return kOutputNames[static_cast<int>(output)];
}

inline std::vector<int64_t> ShapeOf(Output output, const ModelShape& model,
                                    int64_t tokens) {
  if (output == Output::kLogits) return {tokens, model.vocabulary};
  if (output == Output::kHidden) return {tokens, model.width};
  if (output == Output::kMean) return {model.width};
  if (output == Output::kContacts)
    return std::vector(2, std::max<int64_t>(tokens - 2, 0));
  return {model.layers + 1, tokens, model.width};
}

// The same for any head. With a decoder, `tokens` are the decoder's.
inline std::vector<int64_t> OutputShape(Output output,
                                        const ModelDescription& model,
                                        int64_t tokens) {
  if (output != Output::kLogits) return ShapeOf(output, model.shape, tokens);
  return {model.pooling == ModelDescription::Pooling::kNone ? tokens : 1,
          model.logits};
}

}  // namespace esmark

#endif  // ESMARK_ENGINE_OUTPUTS_H_
