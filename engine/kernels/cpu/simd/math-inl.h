// exp2, GELU and SiLU, each as accurate as its precision needs and no more.
// tools/fit_polynomials.py makes the polynomials.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_MATH_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_MATH_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_MATH_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_MATH_INL_H_
#endif

#include <cstddef>
#include <cstdint>
#include <numbers>

#include "engine/kernels/cpu/simd/tables.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

// The functions below work on kCount vectors at a time. The operations on one
// vector form a dependency chain, and the CPU cannot look far enough ahead to
// overlap it with the next vector's chain.
template <int kCount>
using Vectors = Vector[kCount];

// This many vectors are enough to hide the latency, and few enough to stay in
// 16 registers.
inline constexpr int kInterleaved = 4;

// Sets `y` to a polynomial of `x`. The coefficients start with the constant
// term.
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

// Whether Exp2() accepts any input, as it does with AVX-512's instructions.
inline constexpr bool kExp2HasFullRange = ESMARK_HAS_AVX512;

// Returns x - floor(x).
HWY_INLINE Vector Fraction(Vector x) {
#if ESMARK_HAS_AVX512
  return Vector{_mm512_reduce_ps(x.raw, _MM_FROUND_FLOOR | _MM_FROUND_NO_EXC)};
#else
  return hn::Sub(x, hn::Floor(x));
#endif
}

// Returns y * 2^floor(x).
HWY_INLINE Vector ScaleByFloor(Vector y, Vector x) {
  if constexpr (kExp2HasFullRange) {
    return hn::MulByFloorPow2(y, x);
  } else {
    const auto exponent =
        hn::ShiftLeft<23>(hn::ConvertInRangeTo(Ints(), hn::Floor(x)));
    return hn::BitCast(Floats(), hn::Add(As<int32_t>(y), exponent));
  }
}

// Sets x = 2^x. Without kExp2HasFullRange, it requires |x| < 126. Before
// rounding, the relative error is 9e-8 at degree 5, 9e-5 at degree 3, and 2e-3
// at degree 2.
template <int kDegree, int kCount>
HWY_INLINE void Exp2(Vectors<kCount>& x) {
  Vectors<kCount> fraction;
  Vectors<kCount> power;
  ESMARK_UNROLL
  for (int i = 0; i < kCount; ++i) fraction[i] = Fraction(x[i]);
  if constexpr (kDegree == 5) {
    Polynomial(fraction,
               {1, 0.693151295f, 0.240164444f, 0.0557999164f, 0.00901702698f,
                0.00186713168f},
               power);
  } else if constexpr (kDegree == 3) {
    Polynomial(fraction, {1, 0.695116818f, 0.227644816f, 0.0770671964f}, power);
  } else {
    static_assert(kDegree == 2);
    Polynomial(fraction, {1, 0.665960252f, 0.329933614f}, power);
  }
  ESMARK_UNROLL
  for (int i = 0; i < kCount; ++i) x[i] = ScaleByFloor(power[i], x[i]);
}

// Returns the larger of the two, or NaN if `x` is.
HWY_INLINE Vector AtLeast(float least, Vector x) {
  if constexpr (HWY_ARCH_X86) {
    return hn::Max(Splat(least), x);  // Given a NaN, it returns the second.
  } else {
    return hn::IfThenElse(hn::Lt(x, Splat(least)), Splat(least), x);
  }
}

// Returns the smaller of the two, or `most` if `x` is NaN. Highway does not
// specify that for Min(), but both x86 and Arm behave so.
HWY_INLINE Vector AtMost(float most, Vector x) {
  return hn::Min(x, Splat(most));
}

// Applies `function(Vectors<kInterleaved>&)` to all of `x`.
template <int kCount, class Function>
HWY_INLINE void MapInterleaved(Vectors<kCount>& x, const Function& function) {
  static_assert(kCount % kInterleaved == 0);
  ESMARK_UNROLL
  for (int first = 0; first < kCount; first += kInterleaved) {
    Vectors<kInterleaved> part;
    ESMARK_UNROLL
    for (int i = 0; i < kInterleaved; ++i) part[i] = x[first + i];
    function(part);
    ESMARK_UNROLL
    for (int i = 0; i < kInterleaved; ++i) x[first + i] = part[i];
  }
}

// Sets x = GELU(x) in its erf form, computed as max(x, 0) - |x| * Phi(-|x|).
// The logarithm of that tail of the normal distribution is nearly a parabola,
// so no division is needed. Before rounding, the error is 5e-8, or 3e-5 if
// Math::kExact is false.
template <class Math, int kCount>
HWY_INLINE void GeluByExp2(Vectors<kCount>& x) {
  Vectors<kCount> size;
  Vectors<kCount> tail;
  // Beyond 6, the tail is under 1e-9.
  ESMARK_UNROLL
  for (int i = 0; i < kCount; ++i) size[i] = hn::Min(hn::Abs(x[i]), Splat(6));
  if constexpr (Math::kExact) {
    Polynomial(size,
               {-1, -1.15112698f, -0.45904392f, -0.0529485606f, 0.00767078111f,
                -0.000575785059f, -1.27984722e-05f, 4.27876739e-06f},
               tail);
    Exp2<5>(tail);
  } else {
    Polynomial(size,
               {-1, -1.14956701f, -0.464930445f, -0.045735471f, 0.0041616722f},
               tail);
    Exp2<3>(tail);
  }
  ESMARK_UNROLL
  for (int i = 0; i < kCount; ++i)
    x[i] = hn::NegMulAdd(size[i], tail[i], AtLeast(0, x[i]));
}

#if ESMARK_HAS_AVX512
HWY_INLINE Vector GeluByTable(Vector x) {
  const Vector size = hn::Min(hn::Abs(x), Splat(GeluTable::kLimit));
  // The permutation reads only the low bits, which is where kRoundingMagic
  // leaves the interval's index.
  const auto interval = As<int32_t>(
      hn::MulAdd(size, Splat(1 / GeluTable::kSpacing), Splat(kRoundingMagic)));
  const auto coefficient = [&](int power) HWY_ATTR {
    const float* table = kGeluTable.coefficients[power].data();
    return Vector{_mm512_permutex2var_ps(_mm512_load_ps(table), interval.raw,
                                         _mm512_load_ps(table + kLanes))};
  };
  return hn::MulAdd(hn::MulAdd(coefficient(2), size, coefficient(1)), size,
                    hn::Add(coefficient(0), AtLeast(0, x)));
}
#endif

template <class Math, int kCount>
HWY_INLINE void Gelu(Vectors<kCount>& x) {
#if ESMARK_HAS_AVX512
  if constexpr (!Math::kExact) {
    ESMARK_UNROLL
    for (Vector& each : x) each = GeluByTable(each);
    return;
  }
#endif
  GeluByExp2<Math>(x);
}

// Sets x = x * sigmoid(x).
template <class Math, int kCount>
HWY_INLINE void Silu(Vectors<kCount>& x) {
  // Beyond this, the sigmoid is 0 or 1 to far more digits than fp32 has.
  constexpr float kMostExponent = 64;
  Vectors<kCount> odds;
  ESMARK_UNROLL
  for (int i = 0; i < kCount; ++i) {
    const Vector exponent = hn::Mul(x[i], Splat(-std::numbers::log2e_v<float>));
    odds[i] = AtLeast(-kMostExponent, AtMost(kMostExponent, exponent));
  }
  Exp2<Math::kExact ? 5 : 3>(odds);
  ESMARK_UNROLL
  for (int i = 0; i < kCount; ++i)
    x[i] = hn::Div(x[i], hn::Add(odds[i], Splat(1)));
}

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_MATH_INL_H_
