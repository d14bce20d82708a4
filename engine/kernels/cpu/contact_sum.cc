#include "engine/kernels/cpu/contact_sum.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "absl/types/span.h"
#include "engine/kernels/cpu/operand.h"

namespace esmark::internal::cpu {

ContactSum::ContactSum(int first_token, int length, Executor& executor)
    : executor_(executor),
      geometry_(executor.geometry()),
      first_token_(first_token),
      length_(length),
      padded_length_(RoundUp(length, geometry_.panel)),
      tiles_(DivideUp(length, geometry_.tile_tokens())),
      sum_{buffer_.Reserve<float>(size_t{1} * tiles_ * padded_length_ *
                                  geometry_.tile_tokens()),
           padded_length_, geometry_.tile_tokens()} {}

void ContactSum::AddLayer(Operand qkv, HeadLayout layout, Format format,
                          absl::Span<const float> weights) {
  if (length_ <= 2) return;  // There is nothing between cls and eos.
  // Each head in progress holds partial sums for each tile and each key.
  constexpr int kHeadsAtOnce = 4;
  Array row_sums;
  for (int head = 0; head < layout.heads; head += kHeadsAtOnce)
    row_sums.Append(AddMaps(qkv, layout, format, head,
                            weights.subspan(head, kHeadsAtOnce)));
  SubtractCorrection(row_sums, weights);
}

ptrdiff_t ContactSum::PanelIndex(int row, int step, int steps) const {
  const int panel = geometry_.panel;
  return (ptrdiff_t{row / panel} * steps + step) * panel + row % panel;
}

Array ContactSum::AddMaps(Operand qkv, HeadLayout layout, Format format,
                          int first_head, absl::Span<const float> weights) {
  const Kernels& kernels = executor_.isa().KernelsFor(Format::kFp32);
  const int tile_tokens = geometry_.tile_tokens();
  const auto heads = static_cast<int>(weights.size());
  // Copies one head of a token's queries or keys to every `stride`th float.
  const auto copy_head = [&](int token, int head, float* to, int stride) {
    const int per_word = FeaturesPerLane(format);
    const Word* words =
        &qkv.At(first_token_ + token, head * layout.size / per_word);
    for (int i = 0; i < layout.size; ++i) {
      const int word = per_word == 1 ? i : i / 2;
      to[i * stride] = FeatureInWord(words[word * tile_tokens], i, format);
    }
  };

  Array keys({heads, padded_length_ * int64_t{layout.size}});
  executor_.ForEach(heads, [&](int head, Buffer& /*scratch*/) {
    for (int key = 0; key < length_; ++key) {
      copy_head(key, layout.heads + first_head + head,
                &keys.row(head)[PanelIndex(key, 0, layout.size)],
                geometry_.panel);
    }
  });

  Array row_sums({heads, tiles_ * int64_t{tile_tokens}});
  // Each tile writes its own partial sums, which are then added in a fixed
  // order.
  Array key_sums({heads, tiles_, length_});
  executor_.ForEach(tiles_, [&](int tile, Buffer& scratch) {
    const int first = tile * tile_tokens;
    float* queries = scratch.ReserveScratch(size_t{1} * tile_tokens *
                                            (layout.size + padded_length_));
    float* scores = queries + tile_tokens * layout.size;
    std::fill(queries, scores, 0.0f);
    for (int head = 0; head < heads; ++head) {
      for (int i = 0; i < std::min(tile_tokens, length_ - first); ++i)
        copy_head(first + i, first_head + head, queries + i, tile_tokens);
      kernels.MultiplyTile({.panels = keys.row(head).data(),
                            .rows = padded_length_,
                            .tile = queries,
                            .steps = layout.size,
                            .out = scores});
      kernels.AddAttentionMap(
          {.scores = scores,
           .length = length_,
           .first_query = first,
           .weight = weights[head],
           .sum = sum_.Row(tile, 0),
           .query_sums = &row_sums.row(head)[first],
           .key_sums = key_sums.row(int64_t{head} * tiles_ + tile).data()});
    }
  });

  executor_.ForEach(heads, [&](int head, Buffer& /*scratch*/) {
    float* sums = row_sums.row(head).data();
    for (int tile = 0; tile < tiles_; ++tile) {
      const float* share = key_sums.row(int64_t{head} * tiles_ + tile).data();
      for (int key = 0; key < length_; ++key) sums[key] += share[key];
    }
  });
  return row_sums;
}

// The corrections of all heads together are one matmul, whose inner dimension
// is the heads.
void ContactSum::SubtractCorrection(const Array& row_sums,
                                    absl::Span<const float> weights) {
  const Kernels& kernels = executor_.isa().KernelsFor(Format::kFp32);
  const int tile_tokens = geometry_.tile_tokens();
  const auto heads = static_cast<int>(weights.size());
  const int steps = RoundUp(heads, kStepMultiple);
  std::vector<float> panels(size_t{1} * padded_length_ * steps);
  for (int head = 0; head < heads; ++head) {
    const absl::Span<const float> sums = row_sums.row(head);
    // A head may attend to nothing but cls and eos.
    const double total =
        std::max<double>(std::accumulate(sums.begin(), sums.end(), 0.0),
                         std::numeric_limits<float>::min());
    for (int key = 0; key < length_; ++key) {
      panels[PanelIndex(key, head, steps)] =
          static_cast<float>(-0.5 * weights[head] * sums[key] / total);
    }
  }
  executor_.ForEach(tiles_, [&](int tile, Buffer& scratch) {
    float* sums = scratch.ReserveScratch(size_t{1} * steps * tile_tokens);
    std::fill_n(sums, steps * tile_tokens, 0.0f);
    for (int head = 0; head < heads; ++head) {
      std::copy_n(&row_sums.row(head)[tile * tile_tokens], tile_tokens,
                  sums + head * tile_tokens);
    }
    kernels.MultiplyTile({.panels = panels.data(),
                          .rows = padded_length_,
                          .tile = sums,
                          .steps = steps,
                          .out = sum_.Row(tile, 0),
                          .add = true});
  });
}

Array ContactSum::ToArray() && {
  const int residues = std::max(length_ - 2, 0);
  Array sum;
  sum.shape = {residues, residues};
  sum.values.reserve(size_t{1} * residues * residues);
  for (int query = 1; query <= residues; ++query) {
    if (query % sum_.tile_tokens == 0)
      buffer_.ReleaseFirst((&sum_.At(query, 0) - sum_.data) * sizeof(float));
    const float* column = &sum_.At(query, 0);
    for (ptrdiff_t key = 1; key <= residues; ++key)
      sum.values.push_back(column[key * sum_.tile_tokens]);
  }
  return sum;
}

}  // namespace esmark::internal::cpu
