#include "engine/kernels/cpu/simd/targets.h"

#include <cstdint>
#include <vector>

#include "absl/base/no_destructor.h"

// The targets left out would add build time and nothing else. SVE and RVV have
// vectors without a size, of which there can be no register tile.
#define HWY_DISABLED_TARGETS                                         \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_SPR | HWY_AVX10_2 | \
   HWY_ALL_SVE | HWY_RVV)

// Highway compiles the rest of this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/cpu/simd/targets.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "engine/kernels/cpu/simd/attention-inl.h"
#include "engine/kernels/cpu/simd/linear-inl.h"
#include "engine/kernels/cpu/simd/norm-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::cpu::HWY_NAMESPACE {
namespace {

template <class Math>
class SimdKernels final : public Kernels {
 public:
  Geometry geometry() const override { return {kLanes, kPanel}; }

  void Normalize(const PackedNorm& norm, Tiles in, int vectors,
                 Tiles out) const override {
    NormalizeTiles<Math>(norm, in, vectors, out);
  }

  void Project(const LinearTask& task) const override {
    Linear<Math>(task, StoreSums());
  }

  void ProjectAndAdd(const LinearTask& task) const override {
    Linear<Math>(task, AddSums());
  }

  void ProjectAndGelu(const LinearTask& task) const override {
    Linear<Math>(task, StoreGelu<Math>());
  }

  void ProjectAndRotate(const LinearTask& task,
                        const RotaryArguments& rotary) const override {
    Linear<Math>(task, StoreRotated<Math>{rotary});
  }

  void Attend(const AttentionTask& task) const override {
    HeadAttention<Math>(task).Run();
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
        sum = Math::MultiplyAdd(factor, factor, sum);
      }
    }
    Vector total = factor;
    ESMARK_UNROLL
    for (const Vector& sum : sums) total = hn::Add(total, sum);
    hwy::PreventElision(hn::GetLane(total));
    return 2.0 * Math::kPack * kLanes * kSums * iterations;
  }
};

Isa Describe() {
  static const absl::NoDestructor<SimdKernels<Fp32Math>> fp32;
  static const absl::NoDestructor<SimdKernels<Bf16PairMath>> bf16_pairs;
  return {.fp32_kernels = fp32.get(),
          .bf16_pair_kernels = bf16_pairs.get(),
          .multiplies_bf16 = HWY_NATIVE_DOT_BF16 != 0};
}

}  // namespace
}  // namespace esmark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace esmark::cpu {

std::vector<Target> Targets() {
  const auto if_supported = [](int64_t target, Isa (*describe)()) {
    return (hwy::SupportedTargets() & target) != 0 ? describe : nullptr;
  };
  // Highway reports AVX3_ZEN4 on AMD alone. That suits: Intel's bf16 products
  // are slower than its fp32 ones, short of AMX.
  return {
      {"avx512-bf16",
       if_supported(HWY_AVX3_ZEN4, HWY_CHOOSE_AVX3_ZEN4(Describe))},
      {"avx512", if_supported(HWY_AVX3, HWY_CHOOSE_AVX3(Describe))},
      {"avx2", if_supported(HWY_AVX2, HWY_CHOOSE_AVX2(Describe))},
      {"neon-bf16",
       if_supported(HWY_NEON_BF16, HWY_CHOOSE_NEON_BF16(Describe))},
      {"neon", if_supported(HWY_NEON, HWY_CHOOSE_NEON(Describe))},
      {"baseline", &HWY_STATIC_DISPATCH(Describe)},
  };
}

}  // namespace esmark::cpu
#endif  // HWY_ONCE
