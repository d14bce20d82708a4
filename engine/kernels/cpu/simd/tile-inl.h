// The register tile, and the matmul microkernel that the linear, attention and
// contact kernels are built on.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_
#endif

#include <cstddef>
#include <type_traits>

#include "engine/kernels/cpu/simd/assembly-inl.h"
#include "engine/kernels/cpu/simd/geometry-inl.h"
#include "hwy/cache_control.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

// A panel of outputs for `kVectors` vectors of tokens, held in registers.
template <int kVectors>
struct Accumulators {
  // On Arm, an implicit constructor would be compiled without the target's
  // features.
  HWY_INLINE Accumulators() {}

  // Calls `visit(sum, row, v)` for each accumulator.
  template <class Visit>
  HWY_INLINE void ForEach(const Visit& visit) {
    ESMARK_UNROLL
    for (int row = 0; row < kPanel; ++row) {
      ESMARK_UNROLL
      for (int v = 0; v < kVectors; ++v) visit(at[v][row], row, v);
    }
  }

  HWY_INLINE void Clear() {
    ForEach([](Vector& sum, int, int) HWY_ATTR { sum = hn::Zero(Floats()); });
  }

  HWY_INLINE void Load(const float* rows) {
    ForEach([&](Vector& sum, int row, int v)
                HWY_ATTR { sum = LoadAt(rows, row, v); });
  }

  HWY_INLINE void Add(const float* rows) {
    ForEach([&](Vector& sum, int row, int v)
                HWY_ATTR { sum = hn::Add(sum, LoadAt(rows, row, v)); });
  }

  HWY_INLINE void Store(float* rows) {
    ForEach([&](Vector& sum, int row, int v)
                HWY_ATTR { StoreAt(sum, rows, row, v); });
  }

  // Stores the accumulators as kPanel / Math::kPack rows of an operand.
  template <class Math>
  HWY_INLINE void Pack(Word* rows) {
    ForEach([&](Vector& sum, int row, int v) HWY_ATTR {
      if (row % Math::kPack == 0)
        StoreAt(Math::Pack(&sum), rows, row / Math::kPack, v);
    });
  }

  // Sets the accumulators to the product of a panel of weights and a tile of an
  // operand. `steps` must be a positive multiple of kStepMultiple. Prefetches
  // the weights that lie `ahead` bytes further on.
  template <class Math, Strides kStrides = Strides()>
  HWY_INLINE void Multiply(const Word* weights, const Word* tokens, int steps,
                           ptrdiff_t ahead = 0) {
    // Clang cannot assemble the loop in MultiplyOnAvx512().
#if ESMARK_HAS_AVX512 && !HWY_COMPILER_CLANG
    if constexpr (kVectors == kTileVectors)
      return MultiplyOnAvx512<Math, kStrides>(weights, tokens, steps, ahead,
                                              at);
#endif
    Clear();
    do {
      ESMARK_UNROLL
      for (int word = 0; word < kStepMultiple * kPanel; word += kLineWords) {
        hwy::Prefetch(reinterpret_cast<const char*>(weights + word) + ahead);
      }
      AddSteps<Math, kStrides>(weights, tokens);
      weights += kStepMultiple * kStrides.step;
      tokens += kStepMultiple * kTileTokens;
      steps -= kStepMultiple;
    } while (steps > 0);
  }

  template <class Math, Strides kStrides>
  HWY_INLINE void AddSteps(const Word* HWY_RESTRICT weights,
                           const Word* HWY_RESTRICT tokens) {
#if HWY_TARGET == HWY_AVX2
    if constexpr (kVectors == 3 &&
                  (Math::kPack == 1 || std::is_same_v<Math, Int16PairMath>)) {
      AddStepsOnAvx2<Math, kStrides>(weights, tokens, at);
      return;
    }
#endif
    ESMARK_UNROLL
    for (int step = 0; step < kStepMultiple; ++step) {
      Vector operand[kVectors];
      ESMARK_UNROLL
      for (int v = 0; v < kVectors; ++v) operand[v] = LoadAt(tokens, step, v);
      ForEach([&](Vector& sum, int row, int v) HWY_ATTR {
        const Word& weight = weights[step * kStrides.step + row * kStrides.row];
        sum = Math::MultiplyAdd(Splat(weight.bits), operand[v], sum);
      });
    }
  }

  Vector at[kVectors][kPanel];
};

// Calls `visit.operator()<kVectors>(tile)` for the tiles that hold `vectors`
// vectors. Only the last can be narrower than kTileVectors.
template <class Visit>
HWY_INLINE void ForEachTile(int vectors, const Visit& visit) {
  static_assert(kTileVectors == 3);
  const int whole = vectors / kTileVectors;
  for (int tile = 0; tile < whole; ++tile) visit.template operator()<3>(tile);
  if (vectors % kTileVectors == 2) visit.template operator()<2>(whole);
  if (vectors % kTileVectors == 1) visit.template operator()<1>(whole);
}

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_
