#include "libtorch/reference/biased_attention.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "ATen/ops/empty_like.h"
#include "ATen/ops/scaled_dot_product_attention.h"
#include "ATen/ops/tensor.h"

namespace esmark::internal {
namespace {

// Returns T5's relative position bucket for `distance`. Half of the buckets
// hold one distance each, and the rest widen geometrically. The logarithm is
// fp32, as it was in training.
int BucketOf(int distance, int buckets, int max_distance) {
  const int exact = buckets / 2;
  if (distance < exact) return distance;
  const float share =
      std::log(static_cast<float>(distance) / static_cast<float>(exact)) /
      static_cast<float>(std::log(1.0 * max_distance / exact));
  return std::min(
      buckets - 1,
      exact + static_cast<int>(share * static_cast<float>(buckets - exact)));
}

// Returns the relative position bias, as [1, heads, queries, keys].
at::Tensor DistanceBias(const DeviceAttention& spec, const at::Tensor& table,
                        int length) {
  const bool causal = spec.keys == AttentionKeys::kSoFar;
  const int buckets = static_cast<int>(table.size(0)) / (causal ? 1 : 2);
  std::vector<int32_t> by_offset;  // From a query to a key.
  for (int offset = 1 - length; offset < length; ++offset) {
    const int bucket = BucketOf(std::abs(offset), buckets, spec.max_distance);
    by_offset.push_back(offset > 0 && !causal ? buckets + bucket : bucket);
  }
  const at::Tensor line =
      table.index_select(0, at::tensor(by_offset).to(table.device()))
          .t()
          .contiguous();
  if (causal) line.narrow(1, length, length - 1).fill_(-INFINITY);
  // Each query's row is a sliding window of `line`. Later queries use earlier
  // windows.
  return line
      .as_strided({1, spec.heads, length, length}, {0, line.stride(0), 1, 1})
      .flip(2);
}

}  // namespace

at::Tensor AttendWithBias(const DeviceAttention& spec, const PackedHeads& query,
                          const PackedHeads& key, const PackedHeads& value) {
  const PackedHeads out = {at::empty_like(query.rows), query.batch};
  for (int i = 0; i < query.batch.sequences(); ++i) {
    std::optional<at::Tensor> bias;
    if (spec.distance_bias)
      bias = DistanceBias(spec, *spec.distance_bias, query.batch.length(i));
    out.Of(i).copy_(at::scaled_dot_product_attention(
        query.Of(i), key.Of(i), value.Of(i), bias, /*dropout_p=*/0,
        /*is_causal=*/!bias && spec.keys == AttentionKeys::kSoFar,
        /*scale=*/1));
  }
  return out.rows;
}

}  // namespace esmark::internal
