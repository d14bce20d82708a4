#include "engine/kernels/cpu/distinct_tokens.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>

#include "absl/types/span.h"

namespace esmark::internal::cpu {
namespace {

// The cost of a lookup grows with the number of vectors in the table. This
// limit leaves room for the 33 tokens of ESM's vocabulary.
constexpr int kMaxDistinctTokens = 48;

}  // namespace

bool DistinctTokens::Find(absl::Span<const float> scales,
                          const Executor& executor) {
  const Batch& batch = executor.batch();
  // The lookup costs time too, so it must spare at least half of the matmul.
  const int most = std::min(kMaxDistinctTokens, batch.tokens() / 2);
  distinct_.ids.clear();
  first_tokens_.clear();
  entries_.assign(RoundUp(batch.tokens(), executor.geometry().lanes), 0);
  std::array<uint64_t, kMaxDistinctTokens> keys = {};
  for (int token = 0; token < batch.tokens(); ++token) {
    const uint64_t key = uint64_t{std::bit_cast<uint32_t>(scales[token])}
                             << 32 |
                         batch.ids[token];
    const auto entry = static_cast<int32_t>(
        std::find(keys.begin(), keys.begin() + count(), key) - keys.begin());
    if (entry == count()) {
      if (count() == most) return false;
      keys[entry] = key;
      distinct_.ids.push_back(batch.ids[token]);
      first_tokens_.push_back(token);
    }
    entries_[token] = entry;
  }
  distinct_.offsets = {0, count()};
  return true;
}

void DistinctTokens::Project(Tiles embeddings, const PackedAttention& attention,
                             const RotateTo& epilogue, Executor& executor) {
  const Batch& whole = executor.batch();
  executor.Begin(distinct_);
  const Tiles inputs = executor.Allocate(inputs_, embeddings.rows);
  const Tiles table = executor.Allocate(table_, attention.qkv.outputs());
  for (int entry = 0; entry < count(); ++entry) {
    const float* from = &embeddings.At(first_tokens_[entry], 0);
    float* to = &inputs.At(entry, 0);
    for (int word = 0; word < inputs.rows * inputs.tile_tokens;
         word += inputs.tile_tokens)
      to[word] = from[word];
  }
  executor.Linear(attention.norm, inputs, attention.qkv, StoreTo{table});
  if (attention.qk_norm)
    executor.NormalizeQk(*attention.qk_norm, table, attention.qkv.format(),
                         /*epilogue=*/std::nullopt);

  executor.Begin(whole);
  const Kernels& kernels = executor.isa().KernelsFor(attention.qkv.format());
  const Geometry geometry = executor.geometry();
  const int vectors = DivideUp(whole.tokens(), geometry.lanes);
  executor.ForEach(
      DivideUp(vectors, kTileVectors), [&](int tile, Buffer& /*scratch*/) {
        kernels.LookUp(
            {.table = table,
             .table_entries = count(),
             .entries = &entries_[size_t{1} * tile * geometry.tile_tokens()],
             .vectors = std::min(kTileVectors, vectors - tile * kTileVectors),
             .epilogue = std::get<RotateTo>(FromTile(epilogue, tile))});
      });
}

}  // namespace esmark::internal::cpu
