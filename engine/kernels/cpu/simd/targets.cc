#include "engine/kernels/cpu/simd/targets.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/types/span.h"
#include "engine/kernels/cpu/amx.h"

// The targets left out would add build time and nothing else. SVE and RVV have
// vectors without a size, of which there can be no register tile.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | HWY_RVV)

// Highway compiles the rest of this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/cpu/simd/targets.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "engine/kernels/cpu/simd/attention-inl.h"
#include "engine/kernels/cpu/simd/contacts-inl.h"
#include "engine/kernels/cpu/simd/linear-inl.h"
#include "engine/kernels/cpu/simd/norm-inl.h"
#include "engine/kernels/cpu/simd/pack-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {
namespace {

template <Format kFormat>
class SimdKernels final : public Kernels {
 public:
  using Operands = OperandMath<kFormat>;
  using Products = ProductMath<kFormat>;

  Geometry geometry() const override { return {kLanes, kPanel}; }

  void Normalize(const PackedNorm& norm, Tiles in, int vectors,
                 Tiles out) const override {
    NormalizeTiles<Operands>(norm, in, vectors, out);
  }

  void Pack(absl::Span<const LinearRow> rows, int first_output,
            PackedLinear& linear) const override {
    PackRows<kFormat>(rows, first_output, linear);
  }

  void Linear(const LinearTask& task) const override {
    LinearLayer<kFormat>(task).Run();
  }

  void Finish(Tiles y, int vectors, const Destination& to) const override {
    constexpr float kNoBias[kFeatureMultiple] = {};
    for (int row = 0; row < y.rows; row += kFeatureMultiple) {
      FinishStrip<Operands>(y.FromRow(row), vectors, row, kNoBias, to);
    }
  }

  void Attend(const AttentionTask& task) const override {
    HeadAttention<Operands>(task).Run();
  }

  void MultiplyTile(const TileProduct& product) const override {
    MultiplyTileInFp32(product);
  }

  void AddAttentionMap(const AttentionMapTask& task) const override {
    AddAttentionMapInFp32(task);
  }

  double MultiplyAddLoop(int iterations) const override {
    // As many independent sums as leave a register for each operand. Fewer
    // would measure latency, and read low.
    constexpr int kSums = HWY_REGISTERS - 2;
    const volatile float opaque = 1;
    const Vector factor = Splat(opaque);
    Vector sums[kSums];
    ESMARK_UNROLL
    for (Vector& sum : sums) sum = Splat(opaque);
    for (int i = 0; i < iterations; ++i) {
      ESMARK_UNROLL
      for (Vector& sum : sums) {
        // A product of two constants would be lifted out of the loop.
        sum = Products::MultiplyAdd(factor,
                                    IsFixedPoint<Products> ? sum : factor, sum);
      }
    }
    Vector total = factor;
    ESMARK_UNROLL
    for (const Vector& sum : sums) total = hn::Add(total, sum);
    hwy::PreventElision(hn::GetLane(total));
    return 2.0 * Products::kPack * kLanes * kSums * iterations;
  }
};

template <Format kFormat>
const Kernels* KernelsOf() {
  static const absl::NoDestructor<SimdKernels<kFormat>> kernels;
  return kernels.get();
}

Isa Describe() {
  Isa isa;
  isa.kernels = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return decltype(isa.kernels){KernelsOf<static_cast<Format>(kIndex)>()...};
  }(std::make_index_sequence<kFormats.size()>());
  // Without VNNI, an int16 product and its sum are two instructions. AVX2 adds
  // on a port that fp32 leaves idle; AVX-512 and NEON have none to spare.
  if (HWY_NATIVE_DOT_BF16) {
    isa.bf16 = Format::kBf16Pairs;
  } else if (kHasVnni || HWY_TARGET == HWY_AVX2) {
    isa.bf16 = Format::kInt16Pairs;
  }
  isa.int8 = isa.bf16;
  if (kHasVnni)
    isa.int8 = HWY_NATIVE_DOT_BF16 ? Format::kInt8QuadsBf16Attention
                                   : Format::kInt8Quads;
  return isa;
}

}  // namespace
}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace esmark::cpu {

namespace {

using Describer = Isa (*)();

Describer IfSupported(int64_t target, Describer describe) {
  return (hwy::SupportedTargets() & target) != 0 ? describe : nullptr;
}

Describer VnniTarget() {
  return IfSupported(HWY_AVX3_DL, HWY_CHOOSE_AVX3_DL(Describe));
}

}  // namespace

std::vector<Target> Targets() {
  const Describer with_amx = [] {
    Isa isa = VnniTarget()();
    isa.bf16 = Format::kBf16Matrices;
    isa.matrix_unit = MultiplyOnAmx;
    return isa;
  };
  // Highway reports AVX3_ZEN4 on AMD alone. That suits: Intel's bf16 products
  // are slower than its fp32 ones, short of AMX.
  return {
      {"amx", VnniTarget() != nullptr && HasAmx() ? with_amx : nullptr},
      {"avx512-bf16",
       IfSupported(HWY_AVX3_ZEN4, HWY_CHOOSE_AVX3_ZEN4(Describe))},
      {"avx512-vnni", VnniTarget()},
      {"avx512", IfSupported(HWY_AVX3, HWY_CHOOSE_AVX3(Describe))},
      {"avx2", IfSupported(HWY_AVX2, HWY_CHOOSE_AVX2(Describe))},
      {"neon-bf16", IfSupported(HWY_NEON_BF16, HWY_CHOOSE_NEON_BF16(Describe))},
      {"neon", IfSupported(HWY_NEON, HWY_CHOOSE_NEON(Describe))},
      {"baseline", &HWY_STATIC_DISPATCH(Describe)},
  };
}

}  // namespace esmark::cpu
#endif  // HWY_ONCE
