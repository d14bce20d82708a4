// Finishes the sums of a linear layer while they are in the L1 cache.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_EPILOGUE_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_EPILOGUE_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_EPILOGUE_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_EPILOGUE_INL_H_
#endif

#include <algorithm>

#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/cpu/simd/math-inl.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {

// A strip of outputs, for one vector of tokens.
using Strip = Vectors<kFeatureMultiple>;

// Returns the row of `to.out` in which `output` belongs.
template <class Math>
HWY_INLINE int RowOf(const Destination& to, int output) {
  int packed = 0;
  if (to.epilogue == Epilogue::kGelu) packed = output;
  if (to.epilogue == Epilogue::kRotate)
    packed = std::min(output, 2 * to.rotary.layout.width());
  return packed / Math::kPack + output - packed;
}

HWY_INLINE void RotatePairs(const float* turns, int v, Vector scale,
                            Strip& strip) {
  ESMARK_UNROLL
  for (int row = 0; row < kFeatureMultiple; row += 2) {
    const Vector cos = LoadAt(turns, row, v);
    const Vector sin = LoadAt(turns, row + 1, v);
    const Vector x = hn::Mul(strip[row], scale);
    const Vector y = hn::Mul(strip[row + 1], scale);
    strip[row] = hn::NegMulAdd(y, sin, hn::Mul(x, cos));
    strip[row + 1] = hn::MulAdd(x, sin, hn::Mul(y, cos));
  }
}

template <class Math>
HWY_INLINE void GeluOfStrip(Strip& strip) {
  ESMARK_UNROLL
  for (int first = 0; first < kFeatureMultiple; first += kInterleaved) {
    Vectors<kInterleaved> part;
    ESMARK_UNROLL
    for (int i = 0; i < kInterleaved; ++i) part[i] = strip[first + i];
    Gelu<Math>(part);
    ESMARK_UNROLL
    for (int i = 0; i < kInterleaved; ++i) strip[first + i] = part[i];
  }
}

// Adds `bias` to a strip of `sums`, applies `change(strip, tile, v)`, and
// stores it in `out` as Math does.
template <class Math, class Change>
HWY_INLINE void MapStrip(Tiles sums, int vectors, const float* bias, Tiles out,
                         const Change& change) {
  for (int vector = 0; vector < vectors; ++vector) {
    const int tile = vector / kTileVectors;
    const int v = vector % kTileVectors;
    Strip strip;
    ESMARK_UNROLL
    for (int row = 0; row < kFeatureMultiple; ++row) {
      strip[row] = hn::Add(LoadAt(sums.Row(tile, 0), row, v), Splat(bias[row]));
    }
    change(strip, tile, v);
    ESMARK_UNROLL
    for (int row = 0; row < kFeatureMultiple; row += Math::kPack) {
      StoreAt(Math::Pack(&strip[row]), out.Row(tile, 0), row / Math::kPack, v);
    }
  }
}

// Finishes the strip that starts at `output`, from the first rows of `sums`.
template <class Math>
HWY_NOINLINE void FinishStrip(Tiles sums, int vectors, int output,
                              const float* bias, const Destination& to) {
  const Tiles out = to.out.FromRow(RowOf<Math>(to, output));
  const int width = to.rotary.layout.width();
  if (to.epilogue == Epilogue::kAdd) {
    MapStrip<Fp32Math>(
        sums, vectors, bias, out, [&](Strip& strip, int tile, int v) HWY_ATTR {
          ESMARK_UNROLL
          for (int row = 0; row < kFeatureMultiple; ++row) {
            strip[row] = hn::Add(strip[row], LoadAt(out.Row(tile, 0), row, v));
          }
        });
  } else if (to.epilogue == Epilogue::kGelu) {
    MapStrip<Math>(sums, vectors, bias, out,
                   [](Strip& strip, int, int)
                       HWY_ATTR { GeluOfStrip<Math>(strip); });
  } else if (to.epilogue == Epilogue::kRotate && output < 2 * width) {
    const Tiles turns = to.rotary.turns.FromRow(output % to.rotary.layout.size);
    const Vector scale = Splat(output < width ? to.rotary.query_scale : 1);
    MapStrip<Math>(sums, vectors, bias, out,
                   [&](Strip& strip, int tile, int v) HWY_ATTR {
                     RotatePairs(turns.Row(tile, 0), v, scale, strip);
                   });
  } else {
    MapStrip<Fp32Math>(sums, vectors, bias, out, [](Strip&, int, int) {});
  }
}

}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_EPILOGUE_INL_H_
