// Puts the vector code behind the Kernels interface.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_KERNELS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_KERNELS_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_KERNELS_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_KERNELS_INL_H_
#endif

#include <variant>

#include "absl/base/no_destructor.h"
#include "absl/types/span.h"
#include "engine/kernels/cpu/isa.h"
#include "engine/kernels/cpu/simd/attention-inl.h"
#include "engine/kernels/cpu/simd/contacts-inl.h"
#include "engine/kernels/cpu/simd/int16-attention-inl.h"
#include "engine/kernels/cpu/simd/linear-inl.h"
#include "engine/kernels/cpu/simd/lookup-inl.h"
#include "engine/kernels/cpu/simd/norm-inl.h"
#include "engine/kernels/cpu/simd/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

template <Format kFormat>
class SimdKernels final : public Kernels {
 public:
  using Operands = OperandMath<kFormat>;
  using Products = ProductMath<kFormat>;

  Geometry geometry() const override { return {kLanes, kPanel}; }

  void Normalize(const PackedNorm& norm, Tiles in, int vectors,
                 Operand out) const override {
    NormalizeTiles<Operands>(norm, in, vectors, out);
  }

  void Pack(absl::Span<const LinearRow> rows,
            absl::Span<const float> input_factors, int first_output,
            PackedLinear& linear) const override {
    PackRows<kFormat>(rows, input_factors, first_output, linear);
  }

  void Linear(const LinearTask& task) const override {
    LinearLayer<kFormat>(task).Run();
  }

  void LookUp(const LookupTask& task) const override {
    LookUpTiles<Operands>(task);
  }

  void ApplyEpilogue(Tiles y, int vectors,
                     const Epilogue& epilogue) const override {
    for (int row = 0; row < y.rows; row += kPanel) {
      std::visit(
          [&](const auto& to) {
            ApplyEpilogueFromMemory<Operands>(y.FromRow(row), vectors, row, to);
          },
          epilogue);
    }
  }

  void Attend(const AttentionTask& task) const override {
    if constexpr (IsFixedPoint<Products> && Operands::kPack == 1) {
      Int16HeadAttention(task).Run();
    } else {
      HeadAttention<Operands>(task).Run();
    }
  }

  void MultiplyTile(const TileProduct& product) const override {
    MultiplyTileInFp32(product);
  }

  void AddAttentionMap(const AttentionMapTask& task) const override {
    AddAttentionMapInFp32(task);
  }

  double MultiplyAddLoop(int iterations) const override {
    // This uses as many independent accumulators as fit beside the two
    // operands. With fewer, the loop would be bound by latency and
    // underestimate the peak.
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

// Compiles the kernels of `kFormat`, and gives them to `isa`. Returns
// `kFormat`.
template <Format kFormat>
Format AddKernels(Isa& isa) {
  static const absl::NoDestructor<SimdKernels<kFormat>> kernels;
  isa.kernels[static_cast<int>(kFormat)] = kernels.get();
  return kFormat;
}

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_KERNELS_INL_H_
