// Attention in its general form, which encoder-decoder models need.

#ifndef ESMARK_LIBTORCH_REFERENCE_BIASED_ATTENTION_H_
#define ESMARK_LIBTORCH_REFERENCE_BIASED_ATTENTION_H_

#include "libtorch/tensors.h"

namespace esmark::internal {

// The rows of a packed batch of sequences, as [tokens, heads, head size].
struct PackedHeads {
  // Returns the rows of one sequence, as [1, heads, tokens, head size].
  at::Tensor Of(int sequence) const {
    return rows.narrow(0, batch.offsets[sequence], batch.length(sequence))
        .transpose(0, 1)
        .unsqueeze(0);
  }

  at::Tensor rows;
  const Batch& batch;
};

// Like ReferenceOperators::Attend(), but also applies the causal mask that
// `spec.keys` may ask for, and `spec.distance_bias`.
at::Tensor AttendWithBias(const DeviceAttention& spec, const PackedHeads& query,
                          const PackedHeads& key, const PackedHeads& value);

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_REFERENCE_BIASED_ATTENTION_H_
