// Converts an operand to the format of a linear layer's matmul, where the two
// differ: it quantizes to int16 or int8, or rounds to bf16.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_ENCODE_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_ENCODE_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_ENCODE_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_ENCODE_INL_H_
#endif

#include "engine/kernels/cpu/simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

// Calls `visit(features, i)` for each group of kStripFeatures among the first
// `count` features of vector `v`. `i` is the index of the group's first
// feature.
template <class From, class Visit>
HWY_INLINE void ForEachGroup(const Word* rows, int v, int count,
                             const Visit& visit) {
  for (int first = 0; first < count; first += kStripFeatures) {
    Vector features[kStripFeatures];
    ESMARK_UNROLL
    for (int i = 0; i < kStripFeatures; i += From::kPack) {
      From::Unpack(LoadAt(rows, (first + i) / From::kPack, v), &features[i]);
    }
    visit(features, first);
  }
}

// The quantization parameters of a vector of tokens: a feature is scale *
// integer + offset. Both are NaN for a token with a feature that is not finite.
// A fixed-point operand ends with a row of scales and a row of offsets.
struct Quantization {
  Vector scale;
  Vector offset;
};
inline constexpr int kQuantizationRows = 2;

template <class From, class To>
HWY_INLINE Quantization QuantizationOfTokens(const Word* rows, int v,
                                             int count) {
  constexpr int kChains = 4;
  Vectors<kChains> squares;
  Vectors<kChains> least;
  Vectors<kChains> greatest;
  ESMARK_UNROLL
  for (int i = 0; i < kChains; ++i)
    squares[i] = least[i] = greatest[i] = hn::Zero(Floats());
  ForEachGroup<From>(rows, v, count, [&](const Vector* x, int) HWY_ATTR {
    ESMARK_UNROLL
    for (int i = 0; i < kStripFeatures; ++i) {
      squares[i % kChains] = hn::MulAdd(x[i], x[i], squares[i % kChains]);
      least[i % kChains] = hn::Min(least[i % kChains], x[i]);
      greatest[i % kChains] = hn::Max(greatest[i % kChains], x[i]);
    }
  });
  ESMARK_UNROLL
  for (int i = 1; i < kChains; ++i) {
    squares[0] = hn::Add(squares[0], squares[i]);
    least[0] = hn::Min(least[0], least[i]);
    greatest[0] = hn::Max(greatest[0], greatest[i]);
  }
  const Vector zero_or_nan = hn::Mul(squares[0], hn::Zero(Floats()));
  const auto usable = [&](Vector scale) HWY_ATTR {
    return hn::Add(hn::Max(scale, Splat(kLeastScale)), zero_or_nan);
  };
  if constexpr (To::kHasOffset) {
    // The offset is a multiple of the scale, so that 0 is exact. That shifts
    // the range by up to one integer, hence 254 intervals instead of 255.
    const Vector scale =
        usable(hn::Mul(hn::Sub(greatest[0], least[0]), Splat(1.0f / 254)));
    return {scale, hn::Mul(hn::Floor(hn::Div(least[0], scale)), scale)};
  } else {
    return {
        usable(hn::Mul(hn::Sqrt(squares[0]), Splat(1 / To::kMaxOperandNorm))),
        zero_or_nan};
  }
}

// Writes the first `count` features of `in` to `out`. In fixed point, the last
// rows of `out` get the tokens' Quantization.
template <class From, class To>
HWY_NOINLINE void ConvertOperand(Operand in, int count, int vectors,
                                 Operand out) {
  for (int vector = 0; vector < vectors; ++vector) {
    const Word* source = in.Row(vector / kTileVectors, 0);
    Word* target = out.Row(vector / kTileVectors, 0);
    const int v = vector % kTileVectors;
    [[maybe_unused]] Vector inverse_scale;
    [[maybe_unused]] Vector addend;
    if constexpr (IsFixedPoint<To>) {
      const auto [scale, offset] =
          QuantizationOfTokens<From, To>(source, v, count);
      StoreAt(scale, target, out.rows - kQuantizationRows, v);
      StoreAt(offset, target, out.rows - kQuantizationRows + 1, v);
      inverse_scale = hn::Div(Splat(1), scale);
      addend = hn::NegMulAdd(offset, inverse_scale, Splat(kRoundingMagic));
    }
    ForEachGroup<From>(source, v, count, [&](Vector* x, int first) HWY_ATTR {
      if constexpr (IsFixedPoint<To>) {
        ESMARK_UNROLL
        for (int i = 0; i < kStripFeatures; ++i) {
          x[i] = hn::MulAdd(x[i], inverse_scale, addend);
        }
      }
      ESMARK_UNROLL
      for (int i = 0; i < kStripFeatures; i += To::kPack) {
        StoreAt(To::Pack(&x[i]), target, (first + i) / To::kPack, v);
      }
    });
  }
}

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_ENCODE_INL_H_
