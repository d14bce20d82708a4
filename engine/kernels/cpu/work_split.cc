#include "engine/kernels/cpu/work_split.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <vector>

namespace esmark::internal::cpu {
namespace {

// A block has enough tokens to amortize fetching a panel of weights, and few
// enough to fit in the L2 cache.
constexpr int kBlockTokens = 96;

// Each slice may have to repeat its block's layer norm, so slices must not have
// too few outputs.
constexpr int kMinSliceOutputs = 32;

// No task is larger than a thread's share of the remaining work, divided by
// this.
constexpr int kTasksPerShare = 2;

// A thread may idle for one tile's time at the end, so it needs many tiles to
// amortize that.
constexpr int kMinTilesPerThread = 16;

// An interrupt waits for the running tasks, so none may take long.
constexpr double kMostScoresPerTask = 1 << 24;

// Returns where part `index` starts when `total` is cut into `parts`.
int Boundary(int total, int parts, int index) {
  return static_cast<int>(int64_t{total} * index / parts);
}

}  // namespace

void SplitLinear(int tokens, int outputs, Geometry geometry, int threads,
                 std::vector<LinearSlice>& slices) {
  const int vectors = DivideUp(tokens, geometry.lanes);
  const int tiles = DivideUp(vectors, kTileVectors);
  const int blocks =
      DivideUp(tiles, DivideUp(kBlockTokens, geometry.tile_tokens()));
  const int most_parts = std::max(1, outputs / kMinSliceOutputs);
  const int strips = outputs / kStripFeatures;
  slices.clear();
  for (int block = 0; block < blocks; ++block) {
    const int first = Boundary(tiles, blocks, block);
    const int end =
        std::min(vectors, Boundary(tiles, blocks, block + 1) * kTileVectors);
    const int wanted =
        threads == 1 ? 1 : DivideUp(kTasksPerShare * threads, blocks - block);
    const int parts = std::min(wanted, most_parts);
    for (int part = 0; part < parts; ++part) {
      slices.push_back({first, end - first * kTileVectors,
                        Boundary(strips, parts, part) * kStripFeatures,
                        Boundary(strips, parts, part + 1) * kStripFeatures});
    }
  }
}

bool SplitTokens(int tokens, Geometry geometry, int threads,
                 std::vector<LinearSlice>& slices) {
  const int vectors = DivideUp(tokens, geometry.lanes);
  const int tiles = DivideUp(vectors, kTileVectors);
  const int block_tiles = DivideUp(kBlockTokens, geometry.tile_tokens());
  slices.clear();
  if (tiles < kMinTilesPerThread * threads) return false;
  for (int first = 0, count = 0; first < tiles; first += count) {
    count = std::clamp((tiles - first) / (kTasksPerShare * threads), 1,
                       block_tiles);
    slices.push_back({first, std::min(count * kTileVectors,
                                      vectors - first * kTileVectors)});
  }
  return true;
}

void SplitAttention(const Batch& batch, int heads, Geometry geometry,
                    int threads, std::vector<AttentionSlice>& slices) {
  double scores = 0;
  for (int i = 0; i < batch.sequences(); ++i)
    scores += std::pow(batch.length(i), 2);
  // These slices are only sorted by size, and do not shrink towards the end as
  // a linear layer's do, so they must be smaller.
  const double most_scores = std::min(
      scores * heads / (4.0 * kTasksPerShare * threads), kMostScoresPerTask);

  slices.clear();
  const int tile_tokens = geometry.tile_tokens();
  for (int i = 0; i < batch.sequences(); ++i) {
    const int length = batch.length(i);
    const int tiles = DivideUp(length, tile_tokens);
    const int parts = std::min(
        tiles, static_cast<int>(std::ceil(std::pow(length, 2) / most_scores)));
    for (int head = 0; head < heads; ++head) {
      for (int part = 0; part < parts; ++part) {
        slices.push_back(
            {i, head, Boundary(tiles, parts, part) * tile_tokens,
             std::min(length, Boundary(tiles, parts, part + 1) * tile_tokens)});
      }
    }
  }
  std::ranges::sort(slices, {}, [&](const AttentionSlice& slice) {
    const int64_t queries = slice.end_query - slice.first_query;
    return std::tuple(-queries * batch.length(slice.sequence), slice.sequence,
                      slice.head);
  });
}

}  // namespace esmark::internal::cpu
