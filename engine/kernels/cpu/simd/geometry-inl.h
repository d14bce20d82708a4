// The sizes of a tile and a panel on this instruction set. See layout.h.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_GEOMETRY_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_GEOMETRY_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_GEOMETRY_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_GEOMETRY_INL_H_
#endif

#include <cstddef>

#include "engine/kernels/cpu/layout.h"
#include "engine/kernels/cpu/simd/arithmetic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

inline constexpr int kTileTokens = kLanes * kTileVectors;

// Three vectors of tokens, one weight and 4 x 3 accumulators fill 16 registers.
inline constexpr int kPanel = HWY_REGISTERS >= 32 ? 8 : 4;

inline constexpr int kLineWords = 64 / sizeof(float);

// These load and store vector `v` of row `row`, where each row is one tile
// wide.
HWY_INLINE Vector LoadAt(const float* rows, int row, int v) {
  return hn::Load(Floats(), rows + ptrdiff_t{row} * kTileTokens + v * kLanes);
}
HWY_INLINE void StoreAt(Vector value, float* rows, int row, int v) {
  hn::Store(value, Floats(), rows + ptrdiff_t{row} * kTileTokens + v * kLanes);
}
HWY_INLINE Vector LoadAt(const Word* rows, int row, int v) {
  return LoadAt(&rows->bits, row, v);
}
HWY_INLINE void StoreAt(Vector value, Word* rows, int row, int v) {
  StoreAt(value, &rows->bits, row, v);
}

// The strides of a matmul's weights in words, from one step to the next and
// from one row of the panel to the next. The defaults describe a packed panel.
struct Strides {
  int step = kPanel;
  int row = 1;
};

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_GEOMETRY_INL_H_
