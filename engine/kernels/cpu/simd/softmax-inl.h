// Turns attention's scores into softmax's unnormalised weights, in registers.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_SOFTMAX_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_SOFTMAX_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_SOFTMAX_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_SOFTMAX_INL_H_
#endif

#include <cstdint>

#include "engine/kernels/cpu/simd/math-inl.h"
#include "engine/kernels/cpu/simd/tables.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

// Scores are shifted so that one weight is at least 1. Then 2^-64 is
// negligible, and clamping there avoids denormals. A weight beyond 2^100 is
// either clamped there or left to grow to infinity, so a total of
// kOverflowedTotal or more means that the shift was too small. A NaN either
// counts as such an overflow or stays NaN.
inline constexpr float kMinExponent = -64;
inline constexpr float kMaxExponent = 100;
inline constexpr float kOverflowedTotal = 0x1p99f;

// Adds both halves of each bf16 pair to `total`.
HWY_INLINE Vector AddPairs(Vector pairs, Vector total) {
  constexpr uint32_t kPairOfOnes = 0x3f80'3f80;
  return Bf16PairMath::MultiplyAdd(
      hn::BitCast(Floats(), hn::Set(Words(), kPairOfOnes)), pairs, total);
}

template <class Math>
struct Softmax {
  // The score of a weight of 2^x is kScoreScale * x + kScoreOffset.
  static constexpr float kScoreScale = 1;
  static constexpr float kScoreOffset = 0;

  // Stores the weights of a panel of `scores` as vector `v` of an operand's
  // `rows`, and adds them to `total`.
  static HWY_INLINE void ComputeSoftmaxWeights(Vectors<kPanel>& scores,
                                               Word* rows, int v,
                                               Vector& total) {
    Exponentiate(scores);
    if constexpr (Math::kPack == 1) {
      ESMARK_UNROLL
      for (int row = 0; row < kPanel; ++row) StoreAt(scores[row], rows, row, v);
      ESMARK_UNROLL
      for (int width = kPanel / 2; width > 0; width /= 2) {
        ESMARK_UNROLL
        for (int i = 0; i < width; ++i)
          scores[i] = hn::Add(scores[i], scores[i + width]);
      }
      total = hn::Add(total, scores[0]);
    } else {
      ESMARK_UNROLL
      for (int row = 0; row < kPanel; row += 2) {
        // Truncation lowers the weights, but their total has the same bias.
        const Vector pairs = Math::PackTruncated(&scores[row]);
        StoreAt(pairs, rows, row / 2, v);
        total = AddPairs(pairs, total);
      }
    }
  }

 private:
  // The degree of the exp2 polynomial. Degree 2 is already more accurate than a
  // bf16 weight can hold.
  static constexpr int kDegree = Math::kExact ? 5 : Math::kPack == 1 ? 3 : 2;

  static HWY_INLINE void Exponentiate(Vectors<kPanel>& scores) {
    MapInterleaved(scores, [](Vectors<kInterleaved>& x) HWY_ATTR {
      ESMARK_UNROLL
      for (Vector& each : x) {
        if (!kExp2HasFullRange) each = AtMost(kMaxExponent, each);
        each = AtLeast(kMinExponent, each);
      }
      Exp2<kDegree>(x);
    });
  }
};

#if HWY_TARGET == HWY_AVX3_ZEN4
// Computes the bits of bf16 weights directly from the scores, as Exp2Table
// describes. That leaves the multiply units free for the matmuls. For scores of
// 2^24 or more, the offset is lost to rounding and the result is NaN.
template <>
struct Softmax<Bf16PairMath> {
  static constexpr float kScoreScale = Exp2Table::kEntries;
  static constexpr float kScoreOffset = 127 * kScoreScale;

  static HWY_INLINE void ComputeSoftmaxWeights(Vectors<kPanel>& scores,
                                               Word* rows, int v,
                                               Vector& total) {
    ESMARK_UNROLL
    for (int row = 0; row < kPanel; row += 2) {
      const Vector pairs = Exponentiate(scores[row], scores[row + 1]);
      StoreAt(pairs, rows, row / 2, v);
      total = AddPairs(pairs, total);
    }
  }

 private:
  static HWY_INLINE __m512i Round(Vector scores) {
    return _mm512_cvtps_epi32(
        AtMost(kScoreScale * kMaxExponent + kScoreOffset, scores).raw);
  }

  static HWY_INLINE Vector Exponentiate(Vector first, Vector second) {
    // Narrowing to 16 bits saturates negative values to 0. It leaves four
    // values of `first` beside four of `second`, which the shuffle interleaves.
    const __m512i interleave = _mm512_broadcast_i32x4(
        _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15));
    const __m512i linear = _mm512_shuffle_epi8(
        _mm512_packus_epi32(Round(first), Round(second)), interleave);
    constexpr __mmask64 kLowBytes = 0x5555'5555'5555'5555;
    const uint8_t* table = kExp2Table.excess.data();
    const __m512i excess = _mm512_maskz_permutex2var_epi8(
        kLowBytes, _mm512_load_si512(table), linear,
        _mm512_load_si512(table + sizeof(__m512i)));
    return Vector{_mm512_castsi512_ps(_mm512_sub_epi16(linear, excess))};
  }
};
#endif

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_SOFTMAX_INL_H_
