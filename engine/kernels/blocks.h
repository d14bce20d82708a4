// The seam between model families and backends. A family describes a model as a
// list of these specifications, and a backend turns each into something that
// runs. All tensors are contiguous fp32 on the CPU.

#ifndef ESMARK_ENGINE_KERNELS_BLOCKS_H_
#define ESMARK_ENGINE_KERNELS_BLOCKS_H_

#include <cstdint>
#include <optional>
#include <variant>

#include "ATen/core/Tensor.h"

namespace esmark {

struct LinearSpec {
  at::Tensor weight;  // [outputs, inputs]
  at::Tensor bias;    // [outputs]
};

// x = norm(x)
struct NormSpec {
  at::Tensor weight;  // [width]
  at::Tensor bias;    // [width]
  double epsilon = 0;
};

// x = table[ids]
struct EmbedSpec {
  // Masks become zero, and the rest of each sequence is scaled by
  // kept_in_training / (its share of tokens that are not masks).
  struct TokenDropout {
    int32_t mask_id = 0;
    double kept_in_training = 1;
  };

  at::Tensor table;  // [vocabulary, width]
  std::optional<TokenDropout> dropout;
};

// x += output(attend(rotate(query(n)), rotate(key(n)), value(n))), n = norm(x)
struct AttentionSpec {
  NormSpec norm;
  LinearSpec query;
  LinearSpec key;
  LinearSpec value;
  LinearSpec output;
  int heads = 0;
  double scale = 1;  // Of the scores.
  // [head size / 2]. Features i and i + head size / 2 turn by position times
  // inv_freq[i].
  at::Tensor inv_freq;
};

// x += down(gelu(up(norm(x)))), with the erf form of GELU.
struct FeedForwardSpec {
  NormSpec norm;
  LinearSpec up;
  LinearSpec down;
};

// logits = decoder(norm(gelu(dense(x))))
struct HeadSpec {
  LinearSpec dense;
  NormSpec norm;
  LinearSpec decoder;
};

using BlockSpec =
    std::variant<EmbedSpec, AttentionSpec, FeedForwardSpec, NormSpec, HeadSpec>;

}  // namespace esmark

#endif  // ESMARK_ENGINE_KERNELS_BLOCKS_H_
