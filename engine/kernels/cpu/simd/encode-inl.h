// Turns an operand into what a linear layer multiplies, where the two differ.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_ENCODE_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_ENCODE_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_ENCODE_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_ENCODE_INL_H_
#endif

#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {

// Calls `visit(features, i)` for each kFeatureMultiple of the first `count`
// features of vector `v`, where `i` is the first of them.
template <class From, class Visit>
HWY_INLINE void ForEachGroup(const Word* rows, int v, int count,
                             const Visit& visit) {
  for (int first = 0; first < count; first += kFeatureMultiple) {
    Vector features[kFeatureMultiple];
    ESMARK_UNROLL
    for (int i = 0; i < kFeatureMultiple; i += From::kPack) {
      From::Unpack(LoadAt(rows, (first + i) / From::kPack, v), &features[i]);
    }
    visit(features, first);
  }
}

// Returns the value of a 1 in each token's fixed-point form. It is NaN for a
// token that is not finite.
template <class From, class To>
HWY_INLINE Vector UnitOfTokens(const Word* rows, int v, int count) {
  constexpr int kChains = 4;
  Vector squares[kChains];
  Vector largest[kChains];
  ESMARK_UNROLL
  for (int i = 0; i < kChains; ++i)
    squares[i] = largest[i] = hn::Zero(Floats());
  ForEachGroup<From>(rows, v, count, [&](const Vector* x, int) HWY_ATTR {
    ESMARK_UNROLL
    for (int i = 0; i < kFeatureMultiple; ++i) {
      squares[i % kChains] = hn::MulAdd(x[i], x[i], squares[i % kChains]);
      largest[i % kChains] = hn::Max(largest[i % kChains], hn::Abs(x[i]));
    }
  });
  ESMARK_UNROLL
  for (int i = 1; i < kChains; ++i) {
    squares[0] = hn::Add(squares[0], squares[i]);
    largest[0] = hn::Max(largest[0], largest[i]);
  }
  Vector unit;
  if constexpr (To::kPack == 2) {
    unit = hn::Mul(hn::Sqrt(squares[0]), Splat(1 / To::kLongestOperand));
  } else {
    unit = hn::Mul(largest[0], Splat(1.0f / 127));
  }
  return hn::MulAdd(squares[0], hn::Zero(Floats()),
                    hn::Max(unit, Splat(kLeastUnit)));
}

// Writes the first `count` features of `in` to `out`. In fixed point, the last
// row of `out` gets the tokens' units.
template <class From, class To>
HWY_NOINLINE void Encode(Operand in, int count, int vectors, Operand out) {
  for (int vector = 0; vector < vectors; ++vector) {
    const Word* source = in.Row(vector / kTileVectors, 0);
    Word* target = out.Row(vector / kTileVectors, 0);
    const int v = vector % kTileVectors;
    [[maybe_unused]] Vector scale;
    if constexpr (IsFixedPoint<To>) {
      const Vector unit = UnitOfTokens<From, To>(source, v, count);
      StoreAt(unit, target, out.rows - 1, v);
      scale = hn::Div(Splat(1), unit);
    }
    ForEachGroup<From>(source, v, count, [&](Vector* x, int first) HWY_ATTR {
      if constexpr (IsFixedPoint<To>) {
        ESMARK_UNROLL
        for (int i = 0; i < kFeatureMultiple; ++i) {
          x[i] = hn::MulAdd(x[i], scale, Splat(kRoundingMagic + To::kOffset));
        }
      }
      ESMARK_UNROLL
      for (int i = 0; i < kFeatureMultiple; i += To::kPack) {
        StoreAt(To::Pack(&x[i]), target, (first + i) / To::kPack, v);
      }
    });
  }
}

}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_ENCODE_INL_H_
