// One batch through a loaded model.

#ifndef ESMARK_ENGINE_RUNTIME_FORWARD_H_
#define ESMARK_ENGINE_RUNTIME_FORWARD_H_

#include <map>
#include <string_view>

#include "absl/types/span.h"
#include "engine/load/load.h"
#include "engine/outputs.h"

namespace esmark {

// The seconds spent in each kind of block.
using BlockSeconds = std::map<std::string_view, double>;

// Fills what each of `outputs` already has room for. Without a decoder,
// `decoder_batch` is empty.
void Forward(const LoadedModel& model, const Workspaces& workspaces,
             const Batch& batch, const Batch& decoder_batch,
             absl::Span<Outputs> outputs, BlockSeconds& seconds);

// Returns [sequences, logits]: those of one of `tokens` in each sequence.
Array ForwardAt(const LoadedModel& model, const Workspaces& workspaces,
                const Batch& batch, absl::Span<const int> tokens,
                BlockSeconds& seconds);

}  // namespace esmark

#endif  // ESMARK_ENGINE_RUNTIME_FORWARD_H_
