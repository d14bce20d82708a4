// The forward pass of one batch through a loaded model.

#ifndef ESMARK_ENGINE_RUNTIME_FORWARD_H_
#define ESMARK_ENGINE_RUNTIME_FORWARD_H_

#include <map>
#include <string_view>

#include "absl/types/span.h"
#include "engine/load/load.h"
#include "engine/outputs.h"

namespace esmark::internal {

// The seconds spent in each kind of block.
using BlockSeconds = std::map<std::string_view, double>;

// Runs `batch` and fills `outputs`, which has an element for each sequence. The
// caller selects what is computed by allocating those arrays in advance.
// `decoder_batch` is empty for a model without a decoder.
void Forward(const LoadedModel& model, const Workspaces& workspaces,
             const Batch& batch, const Batch& decoder_batch,
             absl::Span<Outputs> outputs, BlockSeconds& seconds);

// Returns the logits at position `tokens[i]` of each sequence i, with the shape
// [sequences, logits].
Array ForwardAt(const LoadedModel& model, const Workspaces& workspaces,
                const Batch& batch, absl::Span<const int> tokens,
                BlockSeconds& seconds);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_RUNTIME_FORWARD_H_
