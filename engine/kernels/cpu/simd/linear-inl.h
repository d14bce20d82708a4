// Linear layers, and the epilogues that finish their sums in registers. An
// epilogue says in which row an output belongs, and writes a panel there.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_LINEAR_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_LINEAR_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_LINEAR_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_LINEAR_INL_H_
#endif

#include <algorithm>
#include <cstddef>

#include "engine/kernels/cpu/kernels.h"
#include "engine/kernels/cpu/simd/math-inl.h"
#include "engine/kernels/cpu/simd/tile-inl.h"
#include "hwy/cache_control.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {

struct StoreSums {
  static int RowOf(int output) { return output; }

  template <int kVectors>
  HWY_INLINE void Finish(int /*tile*/, int /*output*/, Sums<kVectors>& sums,
                         float* rows) const {
    sums.Store(rows);
  }
};

struct AddSums {
  static int RowOf(int output) { return output; }

  template <int kVectors>
  HWY_INLINE void Finish(int /*tile*/, int /*output*/, Sums<kVectors>& sums,
                         float* rows) const {
    sums.Add(rows);
    sums.Store(rows);
  }
};

template <class Math>
struct StoreGelu {
  static int RowOf(int output) { return output / Math::kPack; }

  template <int kVectors>
  HWY_INLINE void Finish(int /*tile*/, int /*output*/, Sums<kVectors>& sums,
                         float* rows) const {
    ESMARK_UNROLL
    for (auto& outputs : sums.at) Gelu<Math>(outputs);
    sums.template Store<Math>(rows);
  }
};

// Turns queries and keys, and stores all three parts as HeadLayout describes.
template <class Math>
struct StoreRotated {
  int RowOf(int output) const {
    const int packed = std::min(output, 2 * rotary.layout.width());
    return packed / Math::kPack + output - packed;
  }

  template <int kVectors>
  HWY_INLINE void Finish(int tile, int output, Sums<kVectors>& sums,
                         float* rows) const {
    const int width = rotary.layout.width();
    if (output >= 2 * width) {
      sums.Store(rows);
      return;
    }
    const float* turns = rotary.turns.Row(tile, output % rotary.layout.size);
    const Vector scale = Splat(output < width ? rotary.query_scale : 1);
    ESMARK_UNROLL
    for (int row = 0; row < kPanel; row += 2) {
      ESMARK_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        const Vector cos = LoadAt(turns, row, v);
        const Vector sin = LoadAt(turns, row + 1, v);
        const Vector x = hn::Mul(sums.at[v][row], scale);
        const Vector y = hn::Mul(sums.at[v][row + 1], scale);
        sums.at[v][row] = hn::NegMulAdd(y, sin, hn::Mul(x, cos));
        sums.at[v][row + 1] = hn::MulAdd(x, sin, hn::Mul(y, cos));
      }
    }
    sums.template Store<Math>(rows);
  }

  RotaryArguments rotary;
};

inline constexpr int kLineBytes = 64;

// Starts fetching a panel's rows, which another core may have had last.
HWY_INLINE void PrepareToWrite(const float* rows) {
  constexpr int kLineWords = kLineBytes / sizeof(float);
  ESMARK_UNROLL
  for (int word = 0; word < kPanel * kTileTokens; word += kLineWords) {
    __builtin_prefetch(rows + word, /*for writing*/ 1);
  }
}

// One chunk of one panel, ready to multiply by.
struct PanelWeights {
  const float* words;
  const char* next;  // The packed panel after it, to be fetched meanwhile.
};

template <typename Narrow>
HWY_INLINE PanelWeights Widen(const Narrow* packed, int count, float* out) {
  const hn::Rebind<Narrow, Floats> narrow;
  for (int i = 0; i < count; i += kLanes) {
    hn::Store(hn::PromoteTo(Floats(), hn::LoadU(narrow, packed + i)), Floats(),
              out + i);
  }
  return {out, reinterpret_cast<const char*>(packed + count)};
}

// 16-bit weights are widened into `room` once, and then serve every tile.
HWY_INLINE PanelWeights ReadPanel(const PackedLinear& linear, int first_step,
                                  int panel, float* room) {
  const int count = linear.ChunkSteps(first_step) * kPanel;
  if (linear.format() == Format::kFp16Weights) {
    return Widen(linear.Panel<hwy::float16_t>(first_step, panel), count, room);
  }
  if (linear.format() == Format::kBf16Weights) {
    return Widen(linear.Panel<hwy::bfloat16_t>(first_step, panel), count, room);
  }
  const float* words = linear.Panel<float>(first_step, panel);
  return {words, reinterpret_cast<const char*>(words + count)};
}

template <class Math, int kVectors>
HWY_INLINE void MultiplyPanel(PanelWeights weights, const float* tokens,
                              int steps, Sums<kVectors>& sums) {
  constexpr int kStepsPerLine = kLineBytes / sizeof(float) / kPanel;
  for (int step = 0; step < steps; step += kStepsPerLine) {
    hwy::Prefetch(weights.next);
    weights.next += kLineBytes;
    ESMARK_UNROLL
    for (int i = 0; i < kStepsPerLine; ++i) {
      sums.template MultiplyAdd<Math>(weights.words, 1, tokens);
      weights.words += kPanel;
      tokens += kTileTokens;
    }
  }
}

// A panel's weights stay in the L1 cache while the tiles stream past from L2.
template <class Math, class Epilogue>
HWY_NOINLINE void Linear(const LinearTask& task, const Epilogue epilogue) {
  const PackedLinear& linear = *task.weights;
  const int tiles = DivideUp(task.vectors, kTileVectors);
  const int panel_words = linear.ChunkSteps(0) * kPanel;
  const size_t carry_words = size_t{kPanel} * kTileTokens * tiles *
                             (task.end_panel - task.first_panel);
  float* const widened =
      task.scratch->ReserveScratch(panel_words + carry_words);

  for (int first = 0; first < linear.steps();
       first += linear.ChunkSteps(first)) {
    const int steps = linear.ChunkSteps(first);
    const bool last = first + steps == linear.steps();
    float* carry = widened + panel_words;  // The sums of earlier chunks.
    for (int panel = task.first_panel; panel < task.end_panel; ++panel) {
      const PanelWeights weights = ReadPanel(linear, first, panel, widened);
      const float* bias = linear.bias() + ptrdiff_t{panel} * kPanel;
      ForEachTile(task.vectors, [&]<int kVectors>(int tile) HWY_ATTR {
        float* const rows =
            last ? task.out.Row(tile, epilogue.RowOf(panel * kPanel)) : carry;
        PrepareToWrite(rows);
        Sums<kVectors> sums;
        sums.Clear();
        MultiplyPanel<Math>(weights, task.in.Row(tile, first), steps, sums);
        if (first > 0) sums.Add(carry);
        if (last) {
          sums.ForEach([&](Vector& sum, int row, int)
                           HWY_ATTR { sum = hn::Add(sum, Splat(bias[row])); });
          epilogue.Finish(tile, panel * kPanel, sums, rows);
        } else {
          sums.Store(rows);
        }
        carry += ptrdiff_t{kPanel} * kTileTokens;
      });
    }
  }
}

}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_LINEAR_INL_H_
