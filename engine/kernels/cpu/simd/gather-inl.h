// Moves between the tiles of a batch and those of one sequence, which may start
// anywhere within one of the batch's.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_GATHER_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_GATHER_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_GATHER_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_GATHER_INL_H_
#endif

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "engine/kernels/cpu/simd/tile-inl.h"
#include "hwy/cache_control.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {

// Copies `rows` rows of `count` tokens from `first` on into one tile, whose
// other tokens become zero. It also starts fetching what the next call will
// want, since a head's rows are too far apart for the hardware to guess.
HWY_NOINLINE inline void GatherTile(Tiles from, int rows, int first, int count,
                                    float* tile) {
  const int column = first % kTileTokens;
  const bool straddles = column + count > kTileTokens;
  const float* source = from.Row(first / kTileTokens, 0);
  const ptrdiff_t next = ptrdiff_t{from.rows} * kTileTokens;
  for (int word = 0; word < rows * kTileTokens; word += kLineWords)
    hwy::Prefetch(source + 2 * next + word);
  for (int v = 0; v < kTileVectors; ++v) {
    // A vector's first tokens are in this tile, and the rest in the next one.
    const int here = kTileTokens - column - v * kLanes;
    const auto in_this = hn::FirstN(Floats(), std::clamp(here, 0, kLanes));
    const auto real =
        hn::FirstN(Floats(), std::clamp(count - v * kLanes, 0, kLanes));
    const float* low = source + (here > 0 ? column + v * kLanes : 0);
    const float* high = straddles && here < kLanes ? source + next - here : low;
    for (int row = 0; row < rows;
         ++row, low += kTileTokens, high += kTileTokens) {
      const Vector tokens = hn::IfThenElse(in_this, hn::LoadU(Floats(), low),
                                           hn::LoadU(Floats(), high));
      StoreAt(hn::IfThenElseZero(real, tokens), tile, row, v);
    }
  }
}

// The reverse. Other tokens are not touched, since other threads own them.
HWY_NOINLINE inline void ScatterTile(const float* tile, int rows, int first,
                                     int count, Tiles to) {
  for (int done = 0; done < count;) {
    const int column = (first + done) % kTileTokens;
    const int run = std::min(kTileTokens - column, count - done);
    float* target = to.Row((first + done) / kTileTokens, 0) + column;
    for (int row = 0; row < rows; ++row) {
      std::memcpy(target + row * kTileTokens, tile + row * kTileTokens + done,
                  run * sizeof(float));
    }
    done += run;
  }
}

// Writes the first `tokens` of a panel's fp32 rows as [step][row], where a step
// is Math::kPack tokens.
template <class Math>
HWY_INLINE void TransposePanel(const float* rows, int tokens, float* out) {
  constexpr int kSide = 4;
  const hn::FixedTag<float, kSide> quad;
  const auto load = [&](int row, int token) HWY_ATTR {
    const float* words = rows + row * kTileTokens + token;
    if constexpr (Math::kPack == 1) {
      return hn::LoadU(quad, words);
    } else {
      const hn::Repartition<hwy::bfloat16_t, decltype(quad)> halves;
      return hn::BitCast(quad,
                         hn::OrderedDemote2To(halves, hn::LoadU(quad, words),
                                              hn::LoadU(quad, words + kSide)));
    }
  };
  for (int token = 0; token < tokens;
       token += kSide * Math::kPack, out += kSide * kPanel) {
    ESMARK_UNROLL
    for (int row = 0; row < kPanel; row += kSide) {
      HWY_ALIGN float square[kSide * kSide];
      hn::StoreInterleaved4(load(row, token), load(row + 1, token),
                            load(row + 2, token), load(row + 3, token), quad,
                            square);
      ESMARK_UNROLL
      for (int step = 0; step < kSide; ++step) {
        hn::StoreU(hn::Load(quad, square + step * kSide), quad,
                   out + step * kPanel + row);
      }
    }
  }
}

}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_GATHER_INL_H_
