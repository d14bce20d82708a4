// The matmul's inner loop for a whole tile, in x86 assembly. It needs nearly
// every register, and GCC spills some accumulators if the same loop is written
// in C++.

#if defined(ESMARK_ENGINE_KERNELS_CPU_SIMD_ASSEMBLY_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef ESMARK_ENGINE_KERNELS_CPU_SIMD_ASSEMBLY_INL_H_
#undef ESMARK_ENGINE_KERNELS_CPU_SIMD_ASSEMBLY_INL_H_
#else
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_ASSEMBLY_INL_H_
#endif

#include <cstddef>
#include <type_traits>

#include "engine/kernels/cpu/simd/geometry-inl.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX2
// Accumulates kStepMultiple steps of a whole tile's matmul into `at`.
template <class Math, Strides kStrides>
HWY_INLINE void AddStepsOnAvx2(const Word* weights, const Word* tokens,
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

#if ESMARK_HAS_AVX512
// Implements Accumulators::Multiply() for a whole tile. The accumulators must
// be output-only operands of the asm: as inputs too, they would exceed GCC's
// limit on operands.
template <class Math, Strides kStrides>
HWY_INLINE void MultiplyOnAvx512(const Word* weights, const Word* tokens, int steps,
                                 ptrdiff_t ahead, Vector (&at)[kTileVectors][kPanel]) {
  static_assert(kTileVectors == 3 && kPanel == 8, "the assembly names each sum");
  static_assert(sizeof(Vector) == 64 && kTileTokens * sizeof(Word) == 192 && kStepMultiple == 4,
                "the assembly has these offsets");
  // rax points at the weights and rcx at the tokens, and edx counts steps.
  // zmm28 to zmm30 hold a step of tokens, and zmm31 one weight.
  // clang-format off
#define ESMARK_EACH_ROW(DO, arg)                \
  DO(0, arg) DO(1, arg) DO(2, arg) DO(3, arg)   \
  DO(4, arg) DO(5, arg) DO(6, arg) DO(7, arg)
#define ESMARK_CLEAR(row, instruction)                              \
  instruction " %x[a" #row "], %x[a" #row "], %x[a" #row "]\n"      \
  instruction " %x[b" #row "], %x[b" #row "], %x[b" #row "]\n"      \
  instruction " %x[c" #row "], %x[c" #row "], %x[c" #row "]\n"
#define ESMARK_MULTIPLY(row, instruction)                                     \
  "vbroadcastss 4*(%c[by_step]*.Lstep+%c[by_row]*" #row ")(%%rax), %%zmm31\n" \
  instruction " %%zmm31, %%zmm28, %[a" #row "]\n"                             \
  instruction " %%zmm31, %%zmm29, %[b" #row "]\n"                             \
  instruction " %%zmm31, %%zmm30, %[c" #row "]\n"
#define ESMARK_SUMS(row)        \
  [a##row] "=v"(at[0][row].raw), \
  [b##row] "=v"(at[1][row].raw), \
  [c##row] "=v"(at[2][row].raw)
#define ESMARK_PRODUCT(instruction)                                     \
  asm(ESMARK_EACH_ROW(ESMARK_CLEAR, "vxorps")                           \
      "mov %[weights], %%rax\n"                                         \
      "mov %[tokens], %%rcx\n"                                          \
      "mov %[steps], %%edx\n"                                           \
      ".p2align 6\n"                                                    \
      "1:\n"                                                            \
      "prefetcht0 (%%rax,%[ahead])\n"                                   \
      "prefetcht0 64(%%rax,%[ahead])\n"                                 \
      ".set .Lstep, 0\n"                                                \
      ".rept 4\n"                                                       \
      "vmovaps 192*.Lstep(%%rcx), %%zmm28\n"                            \
      "vmovaps 192*.Lstep+64(%%rcx), %%zmm29\n"                         \
      "vmovaps 192*.Lstep+128(%%rcx), %%zmm30\n"                        \
      ESMARK_EACH_ROW(ESMARK_MULTIPLY, instruction)                     \
      ".set .Lstep, .Lstep + 1\n"                                       \
      ".endr\n"                                                         \
      "add $4*4*%c[by_step], %%rax\n"                                   \
      "add $4*192, %%rcx\n"                                             \
      "sub $4, %%edx\n"                                                 \
      "jg 1b\n"                                                         \
      : ESMARK_SUMS(0), ESMARK_SUMS(1), ESMARK_SUMS(2), ESMARK_SUMS(3), \
        ESMARK_SUMS(4), ESMARK_SUMS(5), ESMARK_SUMS(6), ESMARK_SUMS(7)  \
      : [weights] "r"(weights), [tokens] "r"(tokens),                   \
        [steps] "r"(steps), [ahead] "r"(ahead),                         \
        [by_step] "i"(kStrides.step), [by_row] "i"(kStrides.row)        \
      : "rax", "rcx", "rdx", "xmm28", "xmm29", "xmm30", "xmm31", "cc", "memory")
  if constexpr (Math::kPack == 1) {
    ESMARK_PRODUCT("vfmadd231ps");
  } else if constexpr (std::is_same_v<Math, Bf16PairMath>) {
    static_assert(HWY_NATIVE_DOT_BF16 || Math::kPack != 2);
    ESMARK_PRODUCT("vdpbf16ps");
  } else if constexpr (std::is_same_v<Math, Int16PairMath>) {
    ESMARK_PRODUCT("vpdpwssd");
  } else {
    ESMARK_PRODUCT("vpdpbusd");
  }
#undef ESMARK_EACH_ROW
#undef ESMARK_CLEAR
#undef ESMARK_MULTIPLY
#undef ESMARK_SUMS
#undef ESMARK_PRODUCT
  // clang-format on
}
#endif

}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_ASSEMBLY_INL_H_
