#ifndef ESMARK_ENGINE_KERNELS_CPU_DISTINCT_TOKENS_H_
#define ESMARK_ENGINE_KERNELS_CPU_DISTINCT_TOKENS_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/kernels/batch.h"
#include "engine/kernels/cpu/executor.h"
#include "engine/kernels/cpu/packed_blocks.h"

namespace esmark::internal::cpu {

// Computes the first layer's QKV projection once for each distinct token of a
// batch, with bit-identical results. Without position embeddings, a token's
// embedding depends only on its id and its dropout scale, and so do its first
// queries, keys and values before RoPE.
class DistinctTokens {
 public:
  // Finds the distinct tokens of the executor's batch. Returns false if there
  // are too many for a lookup table to be faster. `scales` has each token's
  // dropout scale.
  bool Find(absl::Span<const float> scales, const Executor& executor);

  // Gives `epilogue` the queries, keys and values of `attention`. `embeddings`
  // must be those of the batch that Find() accepted.
  void Project(Tiles embeddings, const PackedAttention& attention,
               const RotateTo& epilogue, Executor& executor);

  int count() const { return distinct_.tokens(); }

 private:
  // A batch that has each distinct token once, and the index at which each
  // first occurs in the whole batch.
  Batch distinct_;
  std::vector<int> first_tokens_;

  // For each token of the whole batch, its place in `distinct_`.
  std::vector<int32_t> entries_;

  Buffer inputs_;
  Buffer table_;
};

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_DISTINCT_TOKENS_H_
