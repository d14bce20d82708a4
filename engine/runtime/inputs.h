// What a model can be run on.

#ifndef ESMARK_ENGINE_RUNTIME_INPUTS_H_
#define ESMARK_ENGINE_RUNTIME_INPUTS_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/models/description.h"
#include "engine/text/tokenizer.h"

namespace esmark {

// Returns the ids that the decoder gets for each of `sequences`: `given`, or
// the model's default, or none without a decoder. Ids that `model` cannot take,
// on either side, are InvalidArgument.
absl::StatusOr<std::vector<TokenIds>> CheckInputs(
    const ModelDescription& model, absl::Span<const TokenIds> sequences,
    absl::Span<const TokenIds> given);

// The same for Engine::LogitsAt().
absl::Status CheckTokensAt(const ModelDescription& model,
                           absl::Span<const TokenIds> sequences,
                           absl::Span<const int> tokens);

}  // namespace esmark

#endif  // ESMARK_ENGINE_RUNTIME_INPUTS_H_
