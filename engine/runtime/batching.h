#ifndef ESMARK_ENGINE_RUNTIME_BATCHING_H_
#define ESMARK_ENGINE_RUNTIME_BATCHING_H_

#include <cstddef>
#include <vector>

#include "absl/types/span.h"
#include "engine/text/tokenizer.h"

namespace esmark {

// Enough tokens to give each thread several blocks between two barriers.
int DefaultBatchTokens(int threads);

// Enough that launching a kernel is a small part of running it.
inline constexpr int kAcceleratorBatchTokens = 16384;

// Returns how many of `sequences` go into each batch, in order. A batch holds
// at most `max_tokens`, unless it is a single sequence. Batches are packed, so
// sorting by length would gain nothing.
std::vector<size_t> CutIntoBatches(absl::Span<const TokenIds> sequences,
                                   int max_tokens);

}  // namespace esmark

#endif  // ESMARK_ENGINE_RUNTIME_BATCHING_H_
