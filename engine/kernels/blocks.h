// The interface between model families and backends. A family describes a model
// as a list of these specifications, and a backend turns each into something
// that runs, or refuses it.
//
// `Tensor` is HostTensor everywhere but inside the LibTorch module, which keeps
// the same specifications with their weights on a device.

#ifndef ESMARK_ENGINE_KERNELS_BLOCKS_H_
#define ESMARK_ENGINE_KERNELS_BLOCKS_H_

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "engine/kernels/batch.h"
#include "engine/kernels/host_tensor.h"

namespace esmark::internal {

template <typename Tensor>
struct BasicLinearSpec {
  Tensor weight;               // [outputs, inputs]
  std::optional<Tensor> bias;  // [outputs]
};

enum class NormKind {
  kLayerNorm,
  kRmsNorm,  // Does not subtract the mean.
};

// x = norm(x)
template <typename Tensor>
struct BasicNormSpec {
  Tensor weight;               // [width]
  std::optional<Tensor> bias;  // [width]
  double epsilon = 0;
  NormKind kind = NormKind::kLayerNorm;
};

// ESM's token dropout. The embeddings of mask tokens become zero, and the rest
// of each sequence is scaled by kept_in_training / (the fraction of its tokens
// that are not masks).
struct TokenDropout {
  // Sets `scales` to each token's scale factor, reusing its storage.
  void Scales(const Batch& batch, std::vector<float>& scales) const {
    scales.clear();
    for (int i = 0; i < batch.sequences(); ++i) {
      const auto scale = static_cast<float>(kept_in_training /
                                            (1 - batch.FractionOf(i, mask_id)));
      // A sequence that has only masks gets NaN, as in transformers.
      for (const int32_t id : batch.sequence(i))
        scales.push_back(id == mask_id ? 0 * scale : scale);
    }
  }

  int32_t mask_id = 0;
  double kept_in_training = 1;
};

// x = dropout(scale * table[ids]) + positions[rows]
template <typename Tensor>
struct BasicEmbedSpec {
  Tensor table;  // [vocabulary, width]
  std::optional<TokenDropout> dropout;
  std::optional<Tensor> positions;  // [rows, width]
  PositionRule position_rule;       // Chooses the rows of `positions`.
  double scale = 1;
};

// The tokens that a query attends to.
enum class AttentionKeys {
  kAll,
  kSoFar,    // Up to the query's own token.
  kEncoder,  // Keys and values come from the encoder's output.
};

// The norms of the queries and of the keys (QK-norm). Each spans all heads of a
// token, and is applied before RoPE.
template <typename Tensor>
struct BasicQkNormSpec {
  BasicNormSpec<Tensor> query;
  BasicNormSpec<Tensor> key;
};

// x += residual_scale * output(attend(rope(query(n)), rope(key(n)), value(n))),
// where n = norm(x)
template <typename Tensor>
struct BasicAttentionSpec {
  BasicNormSpec<Tensor> norm;
  BasicLinearSpec<Tensor> query;
  BasicLinearSpec<Tensor> key;
  BasicLinearSpec<Tensor> value;
  BasicLinearSpec<Tensor> output;
  int heads = 0;
  double scale = 1;  // Multiplies the scores.
  // [head size / 2]. RoPE rotates features i and i + head size / 2 by position
  // times inv_freq[i]. It stays fp32 and on the host in every backend.
  std::optional<HostTensor> inv_freq;
  AttentionKeys keys = AttentionKeys::kAll;
  bool norm_last = false;  // Post-norm: n = x, and norm follows the sum.
  // T5's relative position bias, with shape [buckets, heads], which is added to
  // the scores. Buckets widen with the distance between two tokens, up to
  // `max_distance`.
  std::optional<Tensor> distance_bias;
  int max_distance = 0;
  std::optional<BasicQkNormSpec<Tensor>> qk_norm;
  double residual_scale = 1;
};

enum class Activation { kGelu, kTanhGelu, kRelu, kSilu };

// x += residual_scale * down(activation(up(n)) * gate(n)), where n = norm(x)
template <typename Tensor>
struct BasicFeedForwardSpec {
  BasicNormSpec<Tensor> norm;
  BasicLinearSpec<Tensor> up;
  BasicLinearSpec<Tensor> down;
  Activation activation = Activation::kGelu;
  bool norm_last = false;  // Post-norm: n = x, and norm follows the sum.
  std::optional<BasicLinearSpec<Tensor>> gate;
  double residual_scale = 1;
};

// logits = decoder(norm(gelu(dense(x))))
template <typename Tensor>
struct BasicHeadSpec {
  BasicLinearSpec<Tensor> dense;
  BasicNormSpec<Tensor> norm;
  BasicLinearSpec<Tensor> decoder;
};

// logits = output(pooler(scale * x)), where a pooler is a linear layer and
// tanh.
template <typename Tensor>
struct BasicProjectionSpec {
  std::optional<BasicLinearSpec<Tensor>> pooler;
  BasicLinearSpec<Tensor> output;
  double scale = 1;
};

using LinearSpec = BasicLinearSpec<HostTensor>;
using NormSpec = BasicNormSpec<HostTensor>;
using EmbedSpec = BasicEmbedSpec<HostTensor>;
using QkNormSpec = BasicQkNormSpec<HostTensor>;
using AttentionSpec = BasicAttentionSpec<HostTensor>;
using FeedForwardSpec = BasicFeedForwardSpec<HostTensor>;
using HeadSpec = BasicHeadSpec<HostTensor>;
using ProjectionSpec = BasicProjectionSpec<HostTensor>;

using BlockSpec = std::variant<EmbedSpec, AttentionSpec, FeedForwardSpec,
                               NormSpec, HeadSpec, ProjectionSpec>;

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_KERNELS_BLOCKS_H_
