// Cuts a request's sequences into batches by token count.

#ifndef ESMARK_ENGINE_RUNTIME_BATCHING_H_
#define ESMARK_ENGINE_RUNTIME_BATCHING_H_

#include <cstddef>
#include <vector>

#include "absl/types/span.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal {

// Returns the default batch size on the CPU, in tokens. It is large enough to
// give each thread several blocks of tokens between two barriers.
int DefaultBatchTokens(int threads);

// The default batch size on an accelerator, in tokens. It is large enough that
// launching a kernel takes little time compared with running it.
inline constexpr int kAcceleratorBatchTokens = 16384;

// Returns how many of `sequences` go into each batch, in order. A batch holds
// at most `max_tokens`, unless it is a single sequence. Batches have no
// padding, so sorting by length would gain nothing.
std::vector<size_t> CutIntoBatches(absl::Span<const TokenIds> sequences,
                                   int max_tokens);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_RUNTIME_BATCHING_H_
