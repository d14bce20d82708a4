// The vector code of ContactSum. It is fp32 in every format.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_CONTACTS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_CONTACTS_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_CONTACTS_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_CONTACTS_INL_H_
#endif

#include <cstddef>

#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/cpu/simd/math-inl.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

HWY_NOINLINE inline void MultiplyTileInFp32(const TileProduct& product) {
  // In fp32, a word is one number.
  const auto* panels = reinterpret_cast<const Word*>(product.panels);
  const auto* tile = reinterpret_cast<const Word*>(product.tile);
  for (int row = 0; row < product.rows; row += kPanel) {
    float* out = product.out + ptrdiff_t{row} * kTileTokens;
    Accumulators<kTileVectors> sums;
    sums.Multiply<Fp32Math>(panels + ptrdiff_t{row} * product.steps, tile,
                            product.steps);
    if (product.add) sums.Add(out);
    sums.Store(out);
  }
}

// Replaces each score with exp2(score - its query's highest score), and writes
// each query's sum to `totals`.
HWY_INLINE void Exponentiate(float* scores, int keys,
                             Vectors<kTileVectors>& totals) {
  Vectors<kTileVectors> highest;
  ESMARK_UNROLL
  for (int v = 0; v < kTileVectors; ++v) {
    highest[v] = LoadAt(scores, 0, v);
    totals[v] = hn::Zero(Floats());
  }
  for (int key = 1; key < keys; ++key) {
    ESMARK_UNROLL
    for (int v = 0; v < kTileVectors; ++v)
      highest[v] = hn::Max(highest[v], LoadAt(scores, key, v));
  }
  // A total is at least 1, so 2^-64 is negligible. Clamping there avoids
  // denormals.
  const Vector lowest = Splat(-64);
  for (int key = 0; key < keys; ++key) {
    Vectors<kTileVectors> x;
    ESMARK_UNROLL
    for (int v = 0; v < kTileVectors; ++v) {
      const Vector distance = hn::Sub(LoadAt(scores, key, v), highest[v]);
      // This adds 0, or else the NaN that Max() and Exp2() could hide.
      totals[v] = hn::Add(totals[v], hn::Sub(distance, distance));
      x[v] = hn::Max(distance, lowest);
    }
    Exp2<5>(x);
    ESMARK_UNROLL
    for (int v = 0; v < kTileVectors; ++v) {
      totals[v] = hn::Add(totals[v], x[v]);
      StoreAt(x[v], scores, key, v);
    }
  }
}

HWY_NOINLINE inline void AddAttentionMapInFp32(const AttentionMapTask& task) {
  Vectors<kTileVectors> factors;
  Exponentiate(task.scores, task.length, factors);
  Vectors<kTileVectors> query_sums;
  ESMARK_UNROLL
  for (int v = 0; v < kTileVectors; ++v) {
    const Vector query =
        hn::Iota(Floats(), static_cast<float>(task.first_query + v * kLanes));
    const auto is_residue =
        hn::And(hn::Gt(query, Splat(0)),
                hn::Lt(query, Splat(static_cast<float>(task.length - 1))));
    factors[v] = hn::IfThenElseZero(is_residue, hn::Div(Splat(1), factors[v]));
    query_sums[v] = hn::Zero(Floats());
  }
  const Vector weight = Splat(task.weight);
  for (int key = 1; key < task.length - 1; ++key) {
    Vector key_sum = hn::Zero(Floats());
    ESMARK_UNROLL
    for (int v = 0; v < kTileVectors; ++v) {
      const Vector probability =
          hn::Mul(LoadAt(task.scores, key, v), factors[v]);
      StoreAt(hn::MulAdd(weight, probability, LoadAt(task.sum, key, v)),
              task.sum, key, v);
      query_sums[v] = hn::Add(query_sums[v], probability);
      key_sum = hn::Add(key_sum, probability);
    }
    task.key_sums[key] = hn::ReduceSum(Floats(), key_sum);
  }
  ESMARK_UNROLL
  for (int v = 0; v < kTileVectors; ++v)
    hn::StoreU(query_sums[v], Floats(), task.query_sums + v * kLanes);
}

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_CONTACTS_INL_H_
