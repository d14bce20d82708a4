// Packs the tensors of a specification for the kernels. The specification must
// have passed CheckFastBackendsImplement().

#ifndef ESMARK_ENGINE_KERNELS_CPU_PACKING_H_
#define ESMARK_ENGINE_KERNELS_CPU_PACKING_H_

#include "engine/kernels/blocks.h"
#include "engine/kernels/cpu/executor.h"
#include "engine/kernels/cpu/packed_blocks.h"

namespace esmark::internal::cpu {

// Returns the packed index of feature `i` within a query or key head of `size`
// features. The head's two halves are interleaved, so that the features that
// RoPE rotates together are adjacent.
constexpr int RotaryPlace(int i, int size) {
  return i < size / 2 ? 2 * i : 2 * (i - size / 2) + 1;
}

PackedNorm PackNorm(const NormSpec& norm);

PackedLinear PackLinear(const LinearSpec& linear, Format format,
                        Executor& executor);

// In fixed point, these two also balance the channels, as balance.h describes.
PackedAttention PackAttention(const AttentionSpec& attention, Format format,
                              Executor& executor);
PackedFeedForward PackFeedForward(const FeedForwardSpec& feed_forward,
                                  Format format, Executor& executor);

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_PACKING_H_
