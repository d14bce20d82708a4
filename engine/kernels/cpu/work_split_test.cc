#include "engine/kernels/cpu/work_split.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "absl/types/span.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "hw/topology.h"

namespace esmark::internal::cpu {
namespace {

constexpr std::array<Geometry, 4> kGeometries = {
    {{4, 4}, {4, 8}, {8, 4}, {16, 8}}};

Batch BatchOf(absl::Span<const int> lengths) {
  Batch batch;
  for (const int length : lengths) batch.Add(std::vector<int32_t>(length));
  return batch;
}

// Returns the fraction of the time that `threads` threads are busy, if each
// takes the next task as soon as it is free.
double Efficiency(const std::vector<double>& costs, int threads) {
  std::vector<double> busy(threads);
  for (const double cost : costs) *std::ranges::min_element(busy) += cost;
  return std::reduce(busy.begin(), busy.end()) /
         (threads * std::ranges::max(busy));
}

TEST(WorkSplitTest, LinearSlicesCoverEverythingOnce) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) {
    return 1 + static_cast<int>(random() % most);
  };
  std::vector<LinearSlice> slices;
  for (int trial = 0; trial < 300; ++trial) {
    const Geometry geometry = kGeometries[trial % kGeometries.size()];
    const int tokens = up_to(1000);
    const int outputs = kStripFeatures * up_to(50);
    SplitLinear(tokens, outputs, geometry, up_to(130), slices);
    std::vector<int> covered(size_t{1} * DivideUp(tokens, geometry.lanes) *
                             outputs);
    for (const LinearSlice& slice : slices) {
      for (int v = 0; v < slice.vectors; ++v) {
        for (int output = slice.first_output; output < slice.end_output;
             ++output) {
          ++covered.at((slice.first_tile * kTileVectors + v) * outputs +
                       output);
        }
      }
    }
    ASSERT_THAT(covered, testing::Each(1));
  }
}

TEST(WorkSplitTest, TokenSlicesFollowEachOtherAndEndSmall) {
  std::vector<LinearSlice> slices;
  for (const Geometry geometry : kGeometries) {
    EXPECT_FALSE(SplitTokens(500, geometry, 64, slices));
    for (int tokens = 3000; tokens < 3100; ++tokens) {
      ASSERT_TRUE(SplitTokens(tokens, geometry, 1 + tokens % 3, slices));
      int vectors = 0;
      for (const LinearSlice& slice : slices) {
        ASSERT_EQ(slice.first_tile * kTileVectors, vectors);
        vectors += slice.vectors;
      }
      EXPECT_EQ(vectors, DivideUp(tokens, geometry.lanes));
      EXPECT_LE(slices.back().vectors, kTileVectors);
    }
  }
}

TEST(WorkSplitTest, AttentionSlicesCoverEverythingOnceAndStartOnTiles) {
  std::mt19937 random(1);
  const auto up_to = [&](int most) {
    return 1 + static_cast<int>(random() % most);
  };
  std::vector<AttentionSlice> slices;
  for (int trial = 0; trial < 300; ++trial) {
    const Geometry geometry = kGeometries[trial % kGeometries.size()];
    const Batch batch = BatchOf({up_to(5), up_to(900), up_to(100)});
    const int heads = up_to(5);
    SplitAttention(batch, heads, geometry, up_to(130), slices);
    std::vector<int> covered(size_t{1} * batch.tokens() * heads);
    for (const AttentionSlice& slice : slices) {
      ASSERT_EQ(slice.first_query % geometry.tile_tokens(), 0);
      for (int query = slice.first_query; query < slice.end_query; ++query) {
        ++covered.at((batch.offsets[slice.sequence] + query) * heads +
                     slice.head);
      }
    }
    ASSERT_THAT(covered, testing::Each(1));
  }
}

TEST(WorkSplitTest, KeepsLargeMachinesBusy) {
  for (const char* machine : {"core:2 pu:1", "pack:1 l3:3 core:8 pu:2",
                              "pack:2 numa:1 l3:4 core:8 pu:2"}) {
    const int threads = ReadMachine({machine})->usable_threads;
    // Try one protein and a full batch, on the narrowest layer of 650M.
    for (const int sequences : {1, threads}) {
      const Batch batch = BatchOf(std::vector(sequences, 500));
      std::vector<LinearSlice> linear;
      SplitLinear(batch.tokens(), 1280, {16, 8}, threads, linear);
      std::vector<double> costs;
      costs.reserve(linear.size());
      for (const LinearSlice& slice : linear) {
        costs.push_back(slice.vectors *
                        (slice.end_output - slice.first_output));
      }
      EXPECT_GT(Efficiency(costs, threads), 0.85)
          << machine << ", " << sequences;

      std::vector<AttentionSlice> attention;
      SplitAttention(batch, 20, {16, 8}, threads, attention);
      costs.clear();
      for (const AttentionSlice& slice : attention) {
        costs.push_back(slice.end_query - slice.first_query);
      }
      EXPECT_GT(Efficiency(costs, threads), 0.8)
          << machine << ", " << sequences;
    }
  }
}

}  // namespace

}  // namespace esmark::internal::cpu
