// exp2 and GELU, each as exact as its Math needs and no more. The polynomials
// are minimax fits.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_MATH_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_MATH_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_MATH_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_MATH_INL_H_
#endif

#include <cstddef>
#include <cstdint>

#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {

// One vector's steps depend on each other, and the CPU cannot see far enough
// ahead to overlap them with the next one's. So these take kCount at a time.
template <int kCount>
using Vectors = Vector[kCount];

// Enough to hide the latency, and few enough to stay in 16 registers.
inline constexpr int kInterleaved = 4;

// The coefficients run from the constant term up.
template <int kCount, size_t kTerms>
HWY_INLINE void Polynomial(const Vectors<kCount>& x,
                           const float (&coefficients)[kTerms],
                           Vectors<kCount>& y) {
  const Vector highest = Splat(coefficients[kTerms - 1]);
  ESMARK_UNROLL
  for (Vector& sum : y) sum = highest;
  ESMARK_UNROLL
  for (int term = kTerms - 2; term >= 0; --term) {
    const Vector coefficient = Splat(coefficients[term]);
    ESMARK_UNROLL
    for (int i = 0; i < kCount; ++i) y[i] = hn::MulAdd(y[i], x[i], coefficient);
  }
}

// x = 2^x for |x| < 126. The relative error is 9e-8 before rounding, or 1e-4
// where Math is not exact.
template <class Math, int kCount>
HWY_INLINE void Exp2(Vectors<kCount>& x) {
  const Vector magic = Splat(kRoundingMagic);
  Vectors<kCount> whole;
  Vectors<kCount> fraction;
  ESMARK_UNROLL
  for (int i = 0; i < kCount; ++i) whole[i] = hn::Add(x[i], magic);
  ESMARK_UNROLL
  for (int i = 0; i < kCount; ++i)
    fraction[i] = hn::Sub(x[i], hn::Sub(whole[i], magic));
  if constexpr (Math::kExact) {
    Polynomial(fraction,
               {1, 0.693147004f, 0.240222424f, 0.0555073358f, 0.00967151579f,
                0.00132647355f},
               x);
  } else {
    Polynomial(fraction, {1, 0.693282962f, 0.242211208f, 0.0550090261f}, x);
  }
  const hn::RebindToSigned<Floats> words;
  ESMARK_UNROLL
  for (int i = 0; i < kCount; ++i) {
    const auto exponent = hn::ShiftLeft<23>(hn::BitCast(words, whole[i]));
    x[i] = hn::BitCast(Floats(), hn::Add(hn::BitCast(words, x[i]), exponent));
  }
}

// Clamps `x` to [low, high], where low < 0 < high. Integer minima do it on the
// bits, and leave the multipliers' ports to the products.
template <int kCount>
HWY_INLINE void ClampAroundZero(Vectors<kCount>& x, float low, float high) {
  const auto top = As<int32_t>(Splat(high));
  const auto bottom = As<uint32_t>(Splat(low));
  ESMARK_UNROLL
  for (Vector& each : x) {
    each = hn::BitCast(
        Floats(),
        hn::Min(hn::BitCast(Words(), hn::Min(As<int32_t>(each), top)), bottom));
  }
}

// The erf form, as max(x, 0) - |x| * Phi(-|x|). The logarithm of that tail of
// the normal distribution is nearly a parabola, so it needs no division and no
// table. The error is 5e-8 before rounding, or else 5e-5.
template <class Math, int kCount>
HWY_INLINE void Gelu(Vectors<kCount>& x) {
  Vectors<kCount> size;
  Vectors<kCount> tail;
  // Beyond 6, the tail is under 1e-9.
  ESMARK_UNROLL
  for (int i = 0; i < kCount; ++i) size[i] = hn::Min(hn::Abs(x[i]), Splat(6));
  if constexpr (Math::kExact) {
    Polynomial(size,
               {-1, -1.15111816f, -0.459088117f, -0.0528657064f, 0.00759576913f,
                -0.00054073747f, -2.089587e-05f, 5.00754368e-06f},
               tail);
  } else {
    Polynomial(size,
               {-1, -1.1475836f, -0.470320553f, -0.0417319089f, 0.00330327172f},
               tail);
  }
  Exp2<Math>(tail);
  ESMARK_UNROLL
  for (int i = 0; i < kCount; ++i) {
    // ZeroIfNegative would hide a NaN whose sign is set, as x86 makes them.
    const Vector positive = hn::IfThenZeroElse(hn::Lt(x[i], Splat(0)), x[i]);
    x[i] = hn::NegMulAdd(size[i], tail[i], positive);
  }
}

}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_MATH_INL_H_
