#include "libtorch/accelerator/device_batch.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <vector>

#include "ATen/ops/cat.h"
#include "ATen/ops/scaled_dot_product_attention.h"
#include "ATen/ops/tensor.h"

namespace esmark::internal::accelerator {
namespace {

// Unfused attention holds all of its scores in memory at once. To stay within
// this many scores, long sequences are processed in chunks of queries.
constexpr int64_t kMaxScores = int64_t{1} << 27;

// Runs attention on padded tensors of shape [sequences, length, heads, head
// size].
at::Tensor AttendPadded(const Qkv& padded, const at::Tensor& mask) {
  const at::Tensor key = padded.key.transpose(1, 2);
  const at::Tensor value = padded.value.transpose(1, 2);
  const int64_t scores_per_query = key.numel() / key.size(3);
  std::vector<at::Tensor> stretches = padded.query.split(
      std::max<int64_t>(1, kMaxScores / scores_per_query), 1);
  for (at::Tensor& stretch : stretches) {
    stretch = at::scaled_dot_product_attention(
                  stretch.transpose(1, 2), key, value,
                  mask.defined() ? std::optional(mask) : std::nullopt,
                  /*dropout_p=*/0, /*is_causal=*/false, padded.scale)
                  .transpose(1, 2);
  }
  return stretches.size() == 1 ? stretches.front() : at::cat(stretches, 1);
}

}  // namespace

at::Tensor Upload(const at::Tensor& values, c10::Device device) {
  // CUDA has copied `values` to a staging buffer by the time the call returns.
  // Other devices might read `values` after they are freed, so their copy
  // blocks.
  return values.to(device, /*non_blocking=*/device.is_cuda());
}

DeviceBatch::DeviceBatch(const Batch& batch, const at::TensorOptions& options)
    : buckets_(GroupByLength(batch)) {
  const auto upload = [&](const auto& values) {
    return Upload(at::tensor(values), options.device());
  };
  std::vector<int32_t> token_of_slot;
  std::vector<int32_t> slot_of_token(batch.tokens());
  std::vector<int32_t> rank_of_sequence(batch.sequences());
  std::vector<float> masks;
  std::vector<float> shares;
  int rank = 0;
  for (const Bucket& bucket : buckets_) {
    for (const int sequence : bucket.sequences) {
      rank_of_sequence[sequence] = rank++;
      const int length = batch.length(sequence);
      for (int place = 0; place < bucket.length; ++place) {
        // Padding repeats a token of its own sequence, so that one sequence's
        // NaN cannot reach another.
        const int token = batch.offsets[sequence] + std::min(place, length - 1);
        if (place < length)
          slot_of_token[token] = static_cast<int32_t>(token_of_slot.size());
        token_of_slot.push_back(token);
        masks.push_back(place < length ? 0 : -INFINITY);
        shares.push_back(place > 0 && place < length - 1
                             ? 1 / static_cast<float>(length - 2)
                             : 0);
      }
    }
  }
  std::vector<int32_t> positions;
  batch.PositionRows({}, positions);
  offsets_ = upload(batch.offsets);
  positions_ = upload(positions);
  token_of_slot_ = upload(token_of_slot);
  slot_of_token_ = upload(slot_of_token);
  rank_of_sequence_ = upload(rank_of_sequence);

  const at::Tensor all_masks = upload(masks).to(options.dtype());
  const at::Tensor all_shares = upload(shares);
  int64_t first = 0;
  for (const Bucket& bucket : buckets_) {
    const int64_t slots = std::ssize(bucket.sequences) * bucket.length;
    const bool padded = batch.length(bucket.sequences.back()) < bucket.length;
    masks_.push_back(padded ? all_masks.narrow(0, first, slots)
                                  .view({-1, 1, 1, bucket.length})
                                  .clone()
                            : at::Tensor());
    shares_of_mean_.push_back(
        all_shares.narrow(0, first, slots).view({-1, bucket.length, 1}));
    first += slots;
  }
}

std::vector<at::Tensor> DeviceBatch::Pad(const at::Tensor& rows) const {
  const at::Tensor slots = rows.index_select(0, token_of_slot_);
  std::vector<at::Tensor> parts;
  int64_t first = 0;
  for (const Bucket& bucket : buckets_) {
    const int64_t count = std::ssize(bucket.sequences) * bucket.length;
    parts.push_back(
        slots.narrow(0, first, count).unflatten(0, {-1, bucket.length}));
    first += count;
  }
  return parts;
}

at::Tensor DeviceBatch::Attend(const Qkv& qkv,
                               const PackedKernel* kernel) const {
  if (kernel != nullptr) return kernel->attend(qkv, offsets_, longest());
  const std::vector<at::Tensor> queries = Pad(qkv.query);
  const std::vector<at::Tensor> keys = Pad(qkv.key);
  const std::vector<at::Tensor> values = Pad(qkv.value);
  std::vector<at::Tensor> parts(buckets_.size());
  for (size_t i = 0; i < parts.size(); ++i)
    parts[i] =
        AttendPadded({queries[i], keys[i], values[i], qkv.scale}, masks_[i])
            .flatten(0, 1);
  return at::cat(parts).index_select(0, slot_of_token_);
}

at::Tensor DeviceBatch::Means(const at::Tensor& rows) const {
  std::vector<at::Tensor> parts = Pad(rows);
  for (size_t i = 0; i < parts.size(); ++i)
    parts[i] = parts[i].to(at::kFloat).mul(shares_of_mean_[i]).sum(1);
  return at::cat(parts).index_select(0, rank_of_sequence_);
}

}  // namespace esmark::internal::accelerator
