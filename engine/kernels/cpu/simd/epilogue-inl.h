// Applies a linear layer's epilogue while its accumulators are still in
// registers.
//
// Each ApplyEpilogue() takes the panel that starts at `output`, for one tile.
// Math is the arithmetic of the operands that it writes.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_EPILOGUE_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_EPILOGUE_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_EPILOGUE_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_EPILOGUE_INL_H_
#endif

#include <type_traits>

#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/cpu/simd/math-inl.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

template <class Math, int kVectors>
HWY_INLINE void ApplyEpilogue(Accumulators<kVectors>& y, int tile, int output,
                              const StoreTo& to) {
  y.Store(to.out.Row(tile, output));
}

template <class Math, int kVectors>
HWY_INLINE void ApplyEpilogue(Accumulators<kVectors>& y, int tile, int output,
                              const AddTo& to) {
  float* out = to.out.Row(tile, output);
  const Vector scale = Splat(to.scale);
  y.ForEach([&](Vector& sum, int row, int v) HWY_ATTR {
    StoreAt(hn::MulAdd(sum, scale, LoadAt(out, row, v)), out, row, v);
  });
}

template <class Math, int kVectors>
HWY_INLINE void ApplyEpilogue(Accumulators<kVectors>& y, int tile, int output,
                              const GeluTo& to) {
  Word* out = to.out.Row(tile, output / Math::kPack);
  ESMARK_UNROLL
  for (int v = 0; v < kVectors; ++v) {
    MapInterleaved(y.at[v],
                   [](Vectors<kInterleaved>& x) HWY_ATTR { Gelu<Math>(x); });
    // Storing at once frees registers for the next vector.
    ESMARK_UNROLL
    for (int row = 0; row < kPanel; row += Math::kPack)
      StoreAt(Math::Pack(&y.at[v][row]), out, row / Math::kPack, v);
  }
}

template <class Math, int kVectors>
HWY_INLINE void ApplyEpilogue(Accumulators<kVectors>& y, int tile, int output,
                              const SwiGluTo& to) {
  constexpr int kResults = kPanel / 2;
  Word* out = to.out.Row(tile, output / 2 / Math::kPack);
  ESMARK_UNROLL
  for (int v = 0; v < kVectors; ++v) {
    Vectors<kResults> results;
    ESMARK_UNROLL
    for (int i = 0, row = 0; i < kResults; ++i, row += 2)
      results[i] = y.at[v][row];
    Silu<Math>(results);
    ESMARK_UNROLL
    for (int i = 0, row = 1; i < kResults; ++i, row += 2)
      results[i] = hn::Mul(results[i], y.at[v][row]);
    ESMARK_UNROLL
    for (int i = 0; i < kResults; i += Math::kPack)
      StoreAt(Math::Pack(&results[i]), out, i / Math::kPack, v);
  }
}

template <class Math, int kVectors>
HWY_INLINE void ApplyEpilogue(Accumulators<kVectors>& y, int tile, int output,
                              const RotateTo& to) {
  Word* out = to.out.Row(tile, output / Math::kPack);
  const int width = to.layout.width();
  if (output >= 2 * width) return y.template Pack<Math>(out);
  const float* cos_sin = to.cos_sin.Row(tile, output % to.layout.size);
  const Vector scale = Splat(output < width ? to.query_scale : 1);
  ESMARK_UNROLL
  for (int v = 0; v < kVectors; ++v) {
    ESMARK_UNROLL
    for (int row = 0; row < kPanel; row += 2) {
      const Vector cos = LoadAt(cos_sin, row, v);
      const Vector sin = LoadAt(cos_sin, row + 1, v);
      const Vector first = hn::Mul(y.at[v][row], scale);
      const Vector second = hn::Mul(y.at[v][row + 1], scale);
      const Vector pair[] = {hn::NegMulAdd(second, sin, hn::Mul(first, cos)),
                             hn::MulAdd(first, sin, hn::Mul(second, cos))};
      ESMARK_UNROLL
      for (int i = 0; i < 2; i += Math::kPack)
        StoreAt(Math::Pack(&pair[i]), out, (row + i) / Math::kPack, v);
    }
  }
}

// Prefetches the memory that ApplyEpilogue() will write, which is likely to be
// out of cache or in another core's cache.
template <class Math, class To>
HWY_INLINE void PrefetchForEpilogue(int tile, int output, const To& to) {
  constexpr int kPack =
      std::is_same_v<decltype(to.out), Operand> ? Math::kPack : 1;
  constexpr int kSumsPerWord = std::is_same_v<To, SwiGluTo> ? 2 * kPack : kPack;
  const auto* out = to.out.Row(tile, output / kSumsPerWord);
  ESMARK_UNROLL
  for (int word = 0; word < kPanel / kSumsPerWord * kTileTokens;
       word += kLineWords)
    __builtin_prefetch(out + word, /*for writing*/ 1);
}

// Applies the epilogue to the panel that starts at `output`, reading its values
// from the first rows of `y`.
template <class Math, class To>
HWY_NOINLINE void ApplyEpilogueFromMemory(Tiles y, int vectors, int output,
                                          const To& to) {
  ForEachTile(vectors, [&]<int kVectors>(int tile) HWY_ATTR {
    Accumulators<kVectors> sums;
    sums.Load(y.Row(tile, 0));
    ApplyEpilogue<Math>(sums, tile, output, to);
  });
}

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_EPILOGUE_INL_H_
