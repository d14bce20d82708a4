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

// The coefficients run from the constant term up.
template <size_t kCount>
HWY_INLINE Vector Polynomial(Vector x, const float (&coefficients)[kCount]) {
  Vector sum = Splat(coefficients[kCount - 1]);
  ESMARK_UNROLL
  for (int i = kCount - 2; i >= 0; --i) {
    sum = hn::MulAdd(sum, x, Splat(coefficients[i]));
  }
  return sum;
}

// 2^x for |x| < 126. The relative error is 9e-8 before rounding, or 1e-4 for
// bf16.
template <class Math>
HWY_INLINE Vector Exp2(Vector x) {
  // Adding this rounds to a whole number, and leaves it in the low bits.
  const Vector magic = Splat(0x1.8p23f);
  const Vector whole = hn::Add(x, magic);
  const Vector fraction = hn::Sub(x, hn::Sub(whole, magic));
  const Vector power =
      Math::kPack == 1
          ? Polynomial(fraction, {1, 0.693147004f, 0.240222424f, 0.0555073358f,
                                  0.00967151579f, 0.00132647355f})
          : Polynomial(fraction,
                       {1, 0.693282962f, 0.242211208f, 0.0550090261f});
  const hn::RebindToSigned<Floats> words;
  return hn::BitCast(Floats(),
                     hn::Add(hn::BitCast(words, power),
                             hn::ShiftLeft<23>(hn::BitCast(words, whole))));
}

// Clamps `x` to [low, high], where low < 0 < high. Integer minima do it on the
// bits, and leave the multipliers' ports to the products.
HWY_INLINE Vector ClampAroundZero(Vector x, float low, float high) {
  const hn::RebindToSigned<Floats> ints;
  const hn::RebindToUnsigned<Floats> words;
  const auto below =
      hn::Min(hn::BitCast(ints, x), hn::BitCast(ints, Splat(high)));
  return hn::BitCast(Floats(), hn::Min(hn::BitCast(words, below),
                                       hn::BitCast(words, Splat(low))));
}

// The erf form, as max(x, 0) - |x| * Phi(-|x|). The logarithm of that tail of
// the normal distribution is nearly a parabola, so it needs no division and no
// table. The error is 5e-8 before rounding, or 5e-5 for bf16.
template <class Math>
HWY_INLINE Vector Gelu(Vector x) {
  const Vector size =
      hn::Min(hn::Abs(x), Splat(6));  // Beyond, the tail is < 1e-9.
  const Vector log2_tail =
      Math::kPack == 1
          ? Polynomial(size, {-1, -1.15111816f, -0.459088117f, -0.0528657064f,
                              0.00759576913f, -0.00054073747f, -2.089587e-05f,
                              5.00754368e-06f})
          : Polynomial(size, {-1, -1.1475836f, -0.470320553f, -0.0417319089f,
                              0.00330327172f});
  return hn::NegMulAdd(size, Exp2<Math>(log2_tail), hn::ZeroIfNegative(x));
}

}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_MATH_INL_H_
