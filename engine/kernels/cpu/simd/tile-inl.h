// The register tile, and the one product that every kernel is built from.
//
// Like its siblings, this header is included once for each instruction set:
// hence the include guard that toggles.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_TILE_INL_H_
#endif

#include <cstddef>

#include "engine/kernels/cpu/layout.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {

// Arrays of vectors stay in registers only if every index is a constant.
#define ESMARK_UNROLL _Pragma("GCC unroll 32")

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;

inline constexpr int kLanes = hn::MaxLanes(Floats());
inline constexpr int kTileTokens = kLanes * kTileVectors;

// With three vectors of tokens and one weight, 4 x 3 sums fill 16 registers.
inline constexpr int kPanel = HWY_REGISTERS >= 32 ? 8 : 4;

HWY_INLINE Vector Splat(float value) { return hn::Set(Floats(), value); }

// Vector `v` of row `row`, in rows of a tile's width.
HWY_INLINE Vector LoadAt(const float* rows, int row, int v) {
  return hn::Load(Floats(), rows + ptrdiff_t{row} * kTileTokens + v * kLanes);
}
HWY_INLINE void StoreAt(Vector value, float* rows, int row, int v) {
  hn::Store(value, Floats(), rows + ptrdiff_t{row} * kTileTokens + v * kLanes);
}

// A lane of an operand is one fp32 feature.
struct Fp32Math {
  static constexpr int kPack = 1;

  static HWY_INLINE Vector Pack(const Vector* features) { return features[0]; }

  static HWY_INLINE Vector MultiplyAdd(Vector a, Vector b, Vector sum) {
    return hn::MulAdd(a, b, sum);
  }
};

// A lane of an operand is two bf16 features, the first in its low half.
struct Bf16PairMath {
  using Halves = hn::Repartition<hwy::bfloat16_t, Floats>;

  static constexpr int kPack = 2;

  static HWY_INLINE Vector Pack(const Vector* features) {
    const hn::Half<Halves> narrow;
    const hn::RebindToUnsigned<Floats> words;
    const auto bits = [&](Vector feature) HWY_ATTR {
      return hn::BitCast(words, hn::PromoteTo(Floats(), hn::DemoteTo(narrow, feature)));
    };
    return hn::BitCast(Floats(), hn::Or(hn::ShiftRight<16>(bits(features[0])), bits(features[1])));
  }

  static HWY_INLINE Vector MultiplyAdd(Vector a, Vector b, Vector sum) {
    // Hardware adds both products to `sum`. Emulation puts one in `rest`.
    Vector rest = hn::Zero(Floats());
    sum = hn::ReorderWidenMulAccumulate(Floats(), hn::BitCast(Halves(), a),
                                        hn::BitCast(Halves(), b), sum, rest);
    return HWY_NATIVE_DOT_BF16 ? sum : hn::Add(sum, rest);
  }
};

#if HWY_TARGET == HWY_AVX2
// Sums::MultiplyAdd() for a whole tile, which takes every register. Left to
// itself, GCC shuffles the sums around until one spills, and loses a tenth.
HWY_INLINE void MultiplyAddInAllRegisters(const float* weights, ptrdiff_t stride,
                                          const float* tokens, Vector (&at)[3][4]) {
  // clang-format off
#define ESMARK_ROW(row)                            \
  "vbroadcastss %[w" #row "], %%ymm15\n"           \
  "vfmadd231ps %%ymm12, %%ymm15, %[a" #row "]\n"   \
  "vfmadd231ps %%ymm13, %%ymm15, %[b" #row "]\n"   \
  "vfmadd231ps %%ymm14, %%ymm15, %[c" #row "]\n"
#define ESMARK_SUMS(row)                           \
  [a##row] "+x"(at[0][row].raw),                   \
  [b##row] "+x"(at[1][row].raw),                   \
  [c##row] "+x"(at[2][row].raw)
  asm("vmovaps (%[x]), %%ymm12\n"
      "vmovaps 32(%[x]), %%ymm13\n"
      "vmovaps 64(%[x]), %%ymm14\n"
      ESMARK_ROW(0) ESMARK_ROW(1) ESMARK_ROW(2) ESMARK_ROW(3)
      : ESMARK_SUMS(0), ESMARK_SUMS(1), ESMARK_SUMS(2), ESMARK_SUMS(3)
      : [x] "r"(tokens), "m"(*reinterpret_cast<const float(*)[kTileTokens]>(tokens)),
        [w0] "m"(weights[0]), [w1] "m"(weights[stride]),
        [w2] "m"(weights[2 * stride]), [w3] "m"(weights[3 * stride])
      : "xmm12", "xmm13", "xmm14", "xmm15");
#undef ESMARK_ROW
#undef ESMARK_SUMS
  // clang-format on
}
#endif

// A panel of outputs for `kVectors` vectors of tokens, held in registers.
template <int kVectors>
struct Sums {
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

  HWY_INLINE void Add(const float* rows) {
    ForEach([&](Vector& sum, int row, int v)
                HWY_ATTR { sum = hn::Add(sum, LoadAt(rows, row, v)); });
  }

  // Writes kPanel / Math::kPack rows.
  template <class Math = Fp32Math>
  HWY_INLINE void Store(float* rows) const {
    ESMARK_UNROLL
    for (int row = 0; row < kPanel; row += Math::kPack) {
      ESMARK_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        StoreAt(Math::Pack(&at[v][row]), rows, row / Math::kPack, v);
      }
    }
  }

  // One step of a product: adds `weights[row * stride]` times the one row of an
  // operand at `tokens`.
  template <class Math>
  HWY_INLINE void MultiplyAdd(const float* HWY_RESTRICT weights, ptrdiff_t stride,
                              const float* HWY_RESTRICT tokens) {
#if HWY_TARGET == HWY_AVX2
    if constexpr (Math::kPack == 1 && kVectors == 3) {
      MultiplyAddInAllRegisters(weights, stride, tokens, at);
      return;
    }
#endif
    Vector operand[kVectors];
    ESMARK_UNROLL
    for (int v = 0; v < kVectors; ++v) operand[v] = LoadAt(tokens, 0, v);
    ForEach([&](Vector& sum, int row, int v) HWY_ATTR {
      sum = Math::MultiplyAdd(Splat(weights[row * stride]), operand[v], sum);
    });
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
