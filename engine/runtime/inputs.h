// Validates the token ids of a request against a model.

#ifndef ESMARK_ENGINE_RUNTIME_INPUTS_H_
#define ESMARK_ENGINE_RUNTIME_INPUTS_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/models/description.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal {

// Validates `sequences`, and returns the decoder's input ids for each. Those
// are `given`, or the model's default if `given` is empty. The result is empty
// for a model without a decoder. Returns InvalidArgument if `model` cannot take
// the encoder's or the decoder's ids.
absl::StatusOr<std::vector<TokenIds>> CheckInputs(
    const ModelDescription& model, absl::Span<const TokenIds> sequences,
    absl::Span<const TokenIds> given);

// Validates the arguments of Engine::LogitsAt(). Returns InvalidArgument unless
// the model has logits for each input token, the sequences are valid, and
// `tokens` has one position within each sequence.
absl::Status CheckTokensAt(const ModelDescription& model,
                           absl::Span<const TokenIds> sequences,
                           absl::Span<const int> tokens);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_RUNTIME_INPUTS_H_
