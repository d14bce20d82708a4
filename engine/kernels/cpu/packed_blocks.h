// The weights of each kind of block, as the kernels read them.

#ifndef ESMARK_ENGINE_KERNELS_CPU_PACKED_BLOCKS_H_
#define ESMARK_ENGINE_KERNELS_CPU_PACKED_BLOCKS_H_

#include <optional>
#include <vector>

#include "engine/kernels/blocks.h"
#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/cpu/weights.h"

namespace esmark::internal::cpu {

struct PackedEmbedding {
  int width = 0;
  std::vector<float> table;
  std::optional<TokenDropout> dropout;
  std::optional<std::vector<float>> positions;
  PositionRule position_rule;
};

struct PackedAttention {
  HeadLayout layout;
  PackedNorm norm;
  PackedLinear qkv;
  PackedLinear output;
  std::vector<float> inv_freq;  // Padded with zeros. All zeros without RoPE.
  float query_scale = 1;
  double qkv_operations = 0;  // For each token, without padding.
  std::optional<PackedQkNorm> qk_norm;
  float residual_scale = 1;
};

struct PackedHead {
  PackedLinear dense;
  PackedNorm norm;
  PackedLinear decoder;
  int logits = 0;
};

struct PackedProjection {
  std::optional<PackedLinear> pooler;
  PackedLinear output;
  int logits = 0;
};

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_PACKED_BLOCKS_H_
