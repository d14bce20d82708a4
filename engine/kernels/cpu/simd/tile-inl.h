// The register tile, and the one product that every kernel is built from.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_
#endif

#include <cstddef>
#include <optional>
#include <type_traits>

#include "engine/kernels/cpu/layout.h"
#include "engine/kernels/cpu/simd/arithmetic-inl.h"
#include "hwy/cache_control.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {

inline constexpr int kTileTokens = kLanes * kTileVectors;

// With three vectors of tokens and one weight, 4 x 3 sums fill 16 registers.
inline constexpr int kPanel = HWY_REGISTERS >= 32 ? 8 : 4;

inline constexpr int kLineWords = 64 / sizeof(float);

// Keeps the unit of a fixed-point row of zeros from being zero.
inline constexpr float kLeastUnit = 1e-18f;

// Vector `v` of row `row`, in rows of a tile's width.
HWY_INLINE Vector LoadAt(const float* rows, int row, int v) {
  return hn::Load(Floats(), rows + ptrdiff_t{row} * kTileTokens + v * kLanes);
}
HWY_INLINE void StoreAt(Vector value, float* rows, int row, int v) {
  hn::Store(value, Floats(), rows + ptrdiff_t{row} * kTileTokens + v * kLanes);
}
HWY_INLINE Vector LoadAt(const Word* rows, int row, int v) { return LoadAt(&rows->bits, row, v); }
HWY_INLINE void StoreAt(Vector value, Word* rows, int row, int v) {
  StoreAt(value, &rows->bits, row, v);
}

// How many words lie between a product's weights, from one step to the next and
// from one row of the panel to the next. The default is a packed panel.
struct Strides {
  int step = kPanel;
  int row = 1;
};

#if HWY_TARGET == HWY_AVX2
// kStepMultiple steps of a whole tile, which takes every register. Left to
// itself, GCC shuffles the sums around until one spills, and loses a tenth.
template <class Math, Strides kStrides>
HWY_INLINE void MultiplyInAllRegisters(const Word* weights, const Word* tokens,
                                       Vector (&at)[kTileVectors][kPanel]) {
  static_assert(kTileVectors == 3 && kPanel == 4, "the assembly names each sum");
  static_assert(sizeof(Vector) == 32 && kTileTokens * sizeof(Word) == 96,
                "the assembly has these offsets");
  // clang-format off
#define ESMARK_WEIGHT(row) \
  "vbroadcastss 4*(%c[by_step]*.Lstep+%c[by_row]*" #row ")(%[w]), %%ymm15\n"
#define ESMARK_TOKENS(v) "96*.Lstep+32*" #v "(%[x])"
#define ESMARK_FP32_ROW(row)                          \
  ESMARK_WEIGHT(row)                                  \
  "vfmadd231ps %%ymm12, %%ymm15, %[a" #row "]\n"      \
  "vfmadd231ps %%ymm13, %%ymm15, %[b" #row "]\n"      \
  "vfmadd231ps %%ymm14, %%ymm15, %[c" #row "]\n"
  // The products need a register too, so the third vector stays in memory.
#define ESMARK_INT16_ROW(row)                         \
  ESMARK_WEIGHT(row)                                  \
  "vpmaddwd %%ymm12, %%ymm15, %%ymm14\n"              \
  "vpaddd %%ymm14, %[a" #row "], %[a" #row "]\n"      \
  "vpmaddwd %%ymm13, %%ymm15, %%ymm14\n"              \
  "vpaddd %%ymm14, %[b" #row "], %[b" #row "]\n"      \
  "vpmaddwd " ESMARK_TOKENS(2) ", %%ymm15, %%ymm14\n" \
  "vpaddd %%ymm14, %[c" #row "], %[c" #row "]\n"
#define ESMARK_SUMS(row)                              \
  [a##row] "+x"(at[0][row].raw),                      \
  [b##row] "+x"(at[1][row].raw),                      \
  [c##row] "+x"(at[2][row].raw)
#define ESMARK_STEPS(prelude, ROW)                                     \
  asm(".set .Lstep, 0\n"                                               \
      ".rept %c[steps]\n"                                              \
      "vmovaps " ESMARK_TOKENS(0) ", %%ymm12\n"                        \
      "vmovaps " ESMARK_TOKENS(1) ", %%ymm13\n"                        \
      prelude ROW(0) ROW(1) ROW(2) ROW(3)                              \
      ".set .Lstep, .Lstep + 1\n"                                      \
      ".endr\n"                                                        \
      : ESMARK_SUMS(0), ESMARK_SUMS(1), ESMARK_SUMS(2), ESMARK_SUMS(3) \
      : [w] "r"(weights), [x] "r"(tokens), [steps] "i"(kStepMultiple), \
        [by_step] "i"(kStrides.step), [by_row] "i"(kStrides.row)       \
      : "xmm12", "xmm13", "xmm14", "xmm15", "memory")
  if constexpr (Math::kPack == 1) {
    ESMARK_STEPS("vmovaps " ESMARK_TOKENS(2) ", %%ymm14\n", ESMARK_FP32_ROW);
  } else {
    ESMARK_STEPS("", ESMARK_INT16_ROW);
  }
#undef ESMARK_WEIGHT
#undef ESMARK_TOKENS
#undef ESMARK_FP32_ROW
#undef ESMARK_INT16_ROW
#undef ESMARK_SUMS
#undef ESMARK_STEPS
  // clang-format on
}
#endif

// A panel of outputs for `kVectors` vectors of tokens, held in registers.
template <int kVectors>
struct Sums {
  // On Arm, an implicit one would be compiled without the target's features.
  HWY_INLINE Sums() {}

  // Calls `visit(sum, row, v)` for each.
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
    ForEach([&](Vector& sum, int row, int v) HWY_ATTR { sum = LoadAt(rows, row, v); });
  }

  HWY_INLINE void Add(const float* rows) {
    ForEach([&](Vector& sum, int row, int v)
                HWY_ATTR { sum = hn::Add(sum, LoadAt(rows, row, v)); });
  }

  HWY_INLINE void Store(float* rows) {
    ForEach([&](Vector& sum, int row, int v) HWY_ATTR { StoreAt(sum, rows, row, v); });
  }

  // Stores the sums as kPanel / Math::kPack rows of an operand.
  template <class Math>
  HWY_INLINE void Pack(Word* rows) {
    ForEach([&](Vector& sum, int row, int v) HWY_ATTR {
      if (row % Math::kPack == 0) StoreAt(Math::Pack(&sum), rows, row / Math::kPack, v);
    });
  }

  // Adds the product of a panel of weights and a tile of an operand. `steps` is
  // a positive multiple of kStepMultiple. With `ahead`, it fetches the weights that lie
  // so many bytes further on.
  template <class Math, Strides kStrides = Strides()>
  HWY_INLINE void Multiply(const Word* weights, const Word* tokens, int steps,
                           std::optional<ptrdiff_t> ahead = std::nullopt) {
    do {
      ESMARK_UNROLL
      for (int word = 0; word < kStepMultiple * kPanel; word += kLineWords) {
        if (ahead) hwy::Prefetch(reinterpret_cast<const char*>(weights + word) + *ahead);
      }
      MultiplySteps<Math, kStrides>(weights, tokens);
      weights += kStepMultiple * kStrides.step;
      tokens += kStepMultiple * kTileTokens;
      steps -= kStepMultiple;
    } while (steps > 0);
  }

  template <class Math, Strides kStrides>
  HWY_INLINE void MultiplySteps(const Word* HWY_RESTRICT weights, const Word* HWY_RESTRICT tokens) {
#if HWY_TARGET == HWY_AVX2
    if constexpr (kVectors == 3 && (Math::kPack == 1 || std::is_same_v<Math, Int16PairMath>)) {
      MultiplyInAllRegisters<Math, kStrides>(weights, tokens, at);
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

}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_
