// The seam between model families and backends. A family describes a model as a
// list of these specifications, and a backend turns each into something that
// runs. All tensors are contiguous fp32 on the CPU.
//
// Every backend runs what ESM needs. Fields marked "reference" are for the
// other families, which only the reference backend runs.

#ifndef ESMARK_ENGINE_KERNELS_BLOCKS_H_
#define ESMARK_ENGINE_KERNELS_BLOCKS_H_

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "ATen/core/Tensor.h"
#include "engine/kernels/batch.h"

namespace esmark {

struct LinearSpec {
  at::Tensor weight;  // [outputs, inputs]
  at::Tensor bias;    // [outputs]. Reference: it may be undefined.
};

// x = norm(x)
struct NormSpec {
  at::Tensor weight;  // [width]
  // [width]. Reference: without one, the mean is not subtracted either.
  at::Tensor bias;
  double epsilon = 0;
};

// x = dropout(scale * table[ids]) + positions[rows]
struct EmbedSpec {
  // Masks become zero, and the rest of each sequence is scaled by
  // kept_in_training / (its share of tokens that are not masks).
  struct TokenDropout {
    // Each token's factor. Reuses the storage of `scales`.
    void Scales(const Batch& batch, std::vector<float>& scales) const;

    int32_t mask_id = 0;
    double kept_in_training = 1;
  };

  at::Tensor table;  // [vocabulary, width]
  std::optional<TokenDropout> dropout;
  at::Tensor positions;  // [rows, width], or undefined.
  PositionRule position_rule;
  double scale = 1;  // Reference.
};

// x += output(attend(rotate(query(n)), rotate(key(n)), value(n))), n = norm(x)
struct AttentionSpec {
  enum class Keys {
    kAll,
    kSoFar,    // Up to the query's own token.
    kEncoder,  // Keys and values come from the encoder's output instead of n.
  };

  NormSpec norm;
  LinearSpec query;
  LinearSpec key;
  LinearSpec value;
  LinearSpec output;
  int heads = 0;
  double scale = 1;  // Of the scores.
  // [head size / 2], or undefined. Features i and i + head size / 2 turn by
  // position times inv_freq[i].
  at::Tensor inv_freq;

  // Reference.
  Keys keys = Keys::kAll;
  bool norm_last = false;  // n = x, and the norm follows the sum.
  // [buckets, heads], or undefined: T5's addition to the scores. Buckets widen
  // with the distance between two tokens, up to `max_distance`.
  at::Tensor distance_bias;
  int max_distance = 0;
};

enum class Activation { kGelu, kTanhGelu, kRelu, kSilu };

// x += down(activation(up(n))), n = norm(x)
struct FeedForwardSpec {
  NormSpec norm;
  LinearSpec up;
  LinearSpec down;

  // Reference.
  Activation activation = Activation::kGelu;
  bool norm_last = false;
  LinearSpec gate;  // If it has weights, gate(n) multiplies the activation.
};

// logits = decoder(norm(gelu(dense(x))))
struct HeadSpec {
  LinearSpec dense;
  NormSpec norm;
  LinearSpec decoder;
};

// logits = output(tanh(dense(x))), or output(scale * x) if `dense` has no
// weights
struct ProjectionSpec {
  LinearSpec dense;
  LinearSpec output;
  double scale = 1;  // Reference.
};

using BlockSpec = std::variant<EmbedSpec, AttentionSpec, FeedForwardSpec,
                               NormSpec, HeadSpec, ProjectionSpec>;

// Returns the learned tensors of `block`, which are all but `inv_freq`.
std::vector<at::Tensor*> WeightsOf(BlockSpec& block);

}  // namespace esmark

#endif  // ESMARK_ENGINE_KERNELS_BLOCKS_H_
