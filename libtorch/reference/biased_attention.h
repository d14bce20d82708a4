// Attention in its general form, which encoder-decoder models need.

#ifndef ESMARK_LIBTORCH_REFERENCE_BIASED_ATTENTION_H_
#define ESMARK_LIBTORCH_REFERENCE_BIASED_ATTENTION_H_

#include "libtorch/tensors.h"

namespace esmark {

// Some sequences' rows, as [tokens, heads, head size].
struct PackedHeads {
  // Returns [1, heads, tokens, head size].
  at::Tensor Of(int sequence) const {
    return rows.narrow(0, batch.offsets[sequence], batch.length(sequence))
        .transpose(0, 1)
        .unsqueeze(0);
  }

  at::Tensor rows;
  const Batch& batch;
};

// As ReferenceOperators::Attend(), with the `keys` and `distance_bias` of
// `spec`.
at::Tensor AttendWithBias(const DeviceAttention& spec, const PackedHeads& query,
                          const PackedHeads& key, const PackedHeads& value);

}  // namespace esmark

#endif  // ESMARK_LIBTORCH_REFERENCE_BIASED_ATTENTION_H_
