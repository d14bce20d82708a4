// Takes the results of a linear layer from a table instead of multiplying.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_LOOKUP_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_LOOKUP_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_LOOKUP_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_LOOKUP_INL_H_
#endif

#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/cpu/simd/epilogue-inl.h"
#include "engine/kernels/cpu/simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

// Returns the panel of `task.table` that starts at `output`, for one tile.
template <int kVectors>
HWY_INLINE Accumulators<kVectors> LookUpPanel(const LookupTask& task, int tile,
                                              int output) {
  Accumulators<kVectors> y;
  y.Clear();
  // Each vector of the table overwrites the tokens whose entry is in it or in a
  // later one.
  for (int part = 0; part * kLanes < task.table_entries; ++part) {
    const float* table = task.table.Row(part / kTileVectors, output);
    ESMARK_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const auto entries =
          hn::LoadU(Ints(), task.entries + tile * kTileTokens + v * kLanes);
      const auto reached = hn::RebindMask(
          Floats(), hn::Ge(entries, hn::Set(Ints(), part * kLanes)));
      const auto lanes = hn::IndicesFromVec(
          Floats(), hn::And(entries, hn::Set(Ints(), kLanes - 1)));
      ESMARK_UNROLL
      for (int row = 0; row < kPanel; ++row) {
        const Vector found = hn::TableLookupLanes(
            LoadAt(table, row, part % kTileVectors), lanes);
        y.at[v][row] = hn::IfThenElse(reached, found, y.at[v][row]);
      }
    }
  }
  return y;
}

template <class Math>
void LookUpTiles(const LookupTask& task) {
  ForEachTile(task.vectors, [&]<int kVectors>(int tile) HWY_ATTR {
    for (int output = 0; output < task.table.rows; output += kPanel) {
      Accumulators<kVectors> y = LookUpPanel<kVectors>(task, tile, output);
      ApplyEpilogue<Math>(y, tile, output, task.epilogue);
    }
  });
}

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_LOOKUP_INL_H_
