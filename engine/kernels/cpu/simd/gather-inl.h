// Reads and writes the tokens of one sequence, which may start anywhere within
// a tile of the batch.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_GATHER_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_GATHER_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_GATHER_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_GATHER_INL_H_
#endif

#include <algorithm>
#include <cstddef>

#include "engine/kernels/cpu/simd/tile-inl.h"
#include "hwy/cache_control.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

// One vector's worth of consecutive tokens, which may straddle two tiles.
class TokenWindow {
 public:
  // The window starts at token `first`, and only its first `count` tokens
  // belong to the caller. `count` may be negative, or larger than a vector.
  HWY_INLINE TokenWindow(Operand tiles, int first, int count) {
    count = std::clamp(count, 0, kLanes);
    if (count == 0) first = 0;
    const int column = first % kTileTokens;
    const int here = std::min(count, kTileTokens - column);
    tile_words_ = ptrdiff_t{tiles.rows} * kTileTokens;
    in_first_tile_ = hn::FirstN(Floats(), here);
    owned_ = hn::FirstN(Floats(), count);
    count_ = count;
    count_in_first_tile_ = here;
    first_tile_ = &tiles.Row(first / kTileTokens, 0)[column].bits;
    next_tile_ =
        here < count ? first_tile_ + tile_words_ - kTileTokens : first_tile_;
  }

  // Returns one row of the window, with zeros in the lanes beyond the caller's
  // tokens. It may read up to a vector past the end of the tiles, which a
  // Buffer allows.
  HWY_INLINE Vector Load(int row) const {
    const ptrdiff_t offset = ptrdiff_t{row} * kTileTokens;
    // A head's rows in successive tiles are too far apart for the hardware
    // prefetcher.
    hwy::Prefetch(first_tile_ + offset + 2 * tile_words_);
    const Vector tokens = hn::LoadU(Floats(), first_tile_ + offset);
    if (count_in_first_tile_ == kLanes) return tokens;
    return hn::IfThenElseZero(
        owned_, hn::IfThenElse(in_first_tile_, tokens,
                               hn::LoadU(Floats(), next_tile_ + offset)));
  }

  HWY_INLINE void PrepareToStore(int row) const {
    __builtin_prefetch(first_tile_ + ptrdiff_t{row} * kTileTokens,
                       /*for writing*/ 1);
  }

  // Writes one row of the window. It touches only the caller's tokens, since
  // other threads own the rest.
  HWY_INLINE void Store(Vector tokens, int row) const {
    const ptrdiff_t offset = ptrdiff_t{row} * kTileTokens;
    if (count_in_first_tile_ == kLanes)
      return hn::StoreU(tokens, Floats(), first_tile_ + offset);
#if ESMARK_HAS_AVX512
    hn::BlendedStore(tokens, in_first_tile_, Floats(), first_tile_ + offset);
    hn::BlendedStore(tokens, hn::AndNot(in_first_tile_, owned_), Floats(),
                     next_tile_ + offset);
#else
    // On Arm, BlendedStore() rewrites the whole vector, which would be a race.
    HWY_ALIGN float lanes[kLanes];
    hn::Store(tokens, Floats(), lanes);
    for (int lane = 0; lane < count_; ++lane)
      (lane < count_in_first_tile_ ? first_tile_ : next_tile_)[offset + lane] =
          lanes[lane];
#endif
  }

 private:
  hn::Mask<Floats> in_first_tile_;
  hn::Mask<Floats> owned_;
  int count_;
  int count_in_first_tile_;
  ptrdiff_t tile_words_;

  // Where lane 0 of row 0 would be, for the lanes in each tile.
  float* first_tile_;
  float* next_tile_;
};

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_GATHER_INL_H_
