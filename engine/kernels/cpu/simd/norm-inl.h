// Layer norm.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_NORM_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_NORM_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_NORM_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_NORM_INL_H_
#endif

#include <cstddef>

#include "engine/kernels/cpu/simd/tile-inl.h"
#include "engine/kernels/cpu/weights.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

// Returns the mean of `term(x)` over the first `width` rows of vector `v`.
template <class Term>
HWY_INLINE Vector MeanOfRows(const float* rows, int v, int width,
                             const Term& term) {
  // Several partial sums hide the adder's latency, and round less.
  Vector sums[kStripFeatures];
  ESMARK_UNROLL
  for (Vector& sum : sums) sum = hn::Zero(Floats());
  int row = 0;
  while (row + kStripFeatures <= width) {
    ESMARK_UNROLL
    for (Vector& sum : sums) {
      sum = hn::Add(sum, term(LoadAt(rows, row++, v)));
    }
  }
  Vector total = hn::Zero(Floats());
  for (; row < width; ++row) total = hn::Add(total, term(LoadAt(rows, row, v)));
  ESMARK_UNROLL
  for (const Vector& sum : sums) total = hn::Add(total, sum);
  return hn::Div(total, Splat(static_cast<float>(width)));
}

// Returns the mean of `term(x)` over all the features of `norm`, skipping the
// padding of its heads.
template <class Term>
HWY_INLINE Vector MeanOfFeatures(const PackedNorm& norm, const float* rows,
                                 int v, const Term& term) {
  const ptrdiff_t head_words = ptrdiff_t{Padded(norm.width)} * kTileTokens;
  Vector total = hn::Zero(Floats());
  for (int head = 0; head < norm.heads; ++head)
    total = hn::Add(total,
                    MeanOfRows(rows + head * head_words, v, norm.width, term));
  return hn::Div(total, Splat(static_cast<float>(norm.heads)));
}

template <class Math>
void NormalizeTiles(const PackedNorm& norm, Tiles in, int vectors,
                    Operand out) {
  const float* HWY_RESTRICT weight = norm.weight.data();
  const float* HWY_RESTRICT bias = norm.bias.data();
  const int rows = norm.rows();
  for (int vector = 0; vector < vectors; ++vector) {
    const float* source = in.Row(vector / kTileVectors, 0);
    Word* target = out.Row(vector / kTileVectors, 0);
    const int v = vector % kTileVectors;

    const Vector mean =
        MeanOfFeatures(norm, source, v, [](Vector x) HWY_ATTR { return x; });
    const Vector variance =
        MeanOfFeatures(norm, source, v, [&](Vector x) HWY_ATTR {
          return hn::Mul(hn::Sub(x, mean), hn::Sub(x, mean));
        });
    const Vector scale =
        hn::Div(Splat(1), hn::Sqrt(hn::Add(variance, Splat(norm.epsilon))));

    for (int row = 0; row < rows; row += Math::kPack) {
      Vector features[Math::kPack];
      ESMARK_UNROLL
      for (int i = 0; i < Math::kPack; ++i) {
        const Vector x =
            hn::Mul(hn::Sub(LoadAt(source, row + i, v), mean), scale);
        features[i] =
            hn::MulAdd(x, Splat(weight[row + i]), Splat(bias[row + i]));
      }
      StoreAt(Math::Pack(features), target, row / Math::kPack, v);
    }
  }
}

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_NORM_INL_H_
