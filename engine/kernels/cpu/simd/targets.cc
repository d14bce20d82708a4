#include "engine/kernels/cpu/simd/targets.h"

#include <cstdint>
#include <vector>

#include "engine/kernels/cpu/amx.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

// The disabled targets would only add build time. AVX3_DL is Highway's target
// for VNNI, but it requires more than Cascade Lake has, so the AVX3 target uses
// those instructions through assembly instead. SVE and RVV have sizeless vector
// types, which cannot form the arrays of a register tile.
#define HWY_DISABLED_TARGETS                                         \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_SPR | HWY_AVX10_2 | \
   HWY_ALL_SVE | HWY_RVV)

// Highway compiles the rest of this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/cpu/simd/targets.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "engine/kernels/cpu/simd/kernels-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {
namespace {

// Returns this target's Isa, using only the instructions that Highway checks
// for.
Isa Describe() {
  Isa isa;
  AddKernels<Format::kFp32>(isa);
  isa.int8 = isa.bf16 = AddKernels<Format::kFp16Weights>(isa);
#if HWY_NATIVE_DOT_BF16
  isa.int8 = isa.bf16 = AddKernels<Format::kBf16Pairs>(isa);
#elif HWY_TARGET == HWY_AVX2
  // Without VNNI, an int16 multiply and its add are two instructions. AVX2 runs
  // the add on a port that fp32 leaves idle; AVX-512 and NEON have no port to
  // spare.
  isa.int8 = isa.bf16 = AddKernels<Format::kInt16Pairs>(isa);
#endif
#if HWY_TARGET == HWY_AVX3_ZEN4
  isa.int8 = AddKernels<Format::kInt8QuadsBf16Attention>(isa);
#endif
  return isa;
}

#if HWY_TARGET == HWY_AVX3
Isa DescribeWithVnni() {
  Isa isa = Describe();
  isa.bf16 = AddKernels<Format::kInt16Pairs>(isa);
  isa.int8 = AddKernels<Format::kInt8Quads>(isa);
  // Only AMX selects these. They are here so that a machine without it can test
  // them with a stand-in.
  AddKernels<Format::kBf16Matrices>(isa);
  return isa;
}

Isa DescribeWithAmx() {
  Isa isa = DescribeWithVnni();
  isa.bf16 = Format::kBf16Matrices;
  isa.matrix_unit = MultiplyOnAmx;
  return isa;
}
#endif

}  // namespace
}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace esmark::internal::cpu {

namespace {

using Describer = Isa (*)();

Describer IfSupported(int64_t target, Describer describe) {
  return (hwy::SupportedTargets() & target) != 0 ? describe : nullptr;
}

Describer IfVnniIsSupported([[maybe_unused]] Describer describe) {
#if HWY_ARCH_X86
  if (__builtin_cpu_supports("avx512vnni"))
    return IfSupported(HWY_AVX3, describe);
#endif
  return nullptr;
}

// Highway's library reports this target only if the kernel headers that it was
// built with knew of bf16, and those of the pinned build are too old.
Describer IfNeonBf16IsSupported(Describer describe) {
#if defined(__aarch64__) && defined(__linux__)
  constexpr uint64_t kAlsoNeeded = HWCAP_ASIMDHP | HWCAP_ASIMDDP;
  constexpr uint64_t kBf16 = 1 << 14;  // Linux's HWCAP2_BF16.
  if ((getauxval(AT_HWCAP) & kAlsoNeeded) == kAlsoNeeded &&
      (getauxval(AT_HWCAP2) & kBf16) != 0)
    return IfSupported(HWY_NEON, describe);
#endif
  return IfSupported(HWY_NEON_BF16, describe);
}

}  // namespace

std::vector<Target> Targets() {
  // Highway reports AVX3_ZEN4 only on AMD, which is what we want: without AMX,
  // Intel's bf16 matmuls are slower than its fp32 ones.
  return {
      {"amx",
       HasAmx() ? IfVnniIsSupported(HWY_CHOOSE_AVX3(DescribeWithAmx)) : nullptr,
       /*needs_self_check=*/true},
      {"avx512-bf16",
       IfSupported(HWY_AVX3_ZEN4, HWY_CHOOSE_AVX3_ZEN4(Describe))},
      {"avx512-vnni", IfVnniIsSupported(HWY_CHOOSE_AVX3(DescribeWithVnni))},
      {"avx512", IfSupported(HWY_AVX3, HWY_CHOOSE_AVX3(Describe))},
      {"avx2", IfSupported(HWY_AVX2, HWY_CHOOSE_AVX2(Describe))},
      {"neon-bf16", IfNeonBf16IsSupported(HWY_CHOOSE_NEON_BF16(Describe)),
       /*needs_self_check=*/true},
      {"neon", IfSupported(HWY_NEON, HWY_CHOOSE_NEON(Describe)),
       /*needs_self_check=*/true},
      {"baseline", &HWY_STATIC_DISPATCH(Describe),
       /*needs_self_check=*/!HWY_ARCH_X86},
  };
}

}  // namespace esmark::internal::cpu
#endif  // HWY_ONCE
