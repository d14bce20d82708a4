// The number formats that the CPU backend's matmuls can use.

#ifndef ESMARK_ENGINE_KERNELS_CPU_FORMAT_H_
#define ESMARK_ENGINE_KERNELS_CPU_FORMAT_H_

#include <array>
#include <string_view>

namespace esmark::internal::cpu {

enum class Format {
  kFp32,
  kFp16Weights,  // Weights are widened to fp32 as they are used.
  kBf16Pairs,
  kBf16Matrices,  // Linear layers run on a matrix unit.
  // Fixed point, with a quantization scale for each token and each output.
  // int16 is over ten times as exact as bf16, and on AVX2 it is the only format
  // that is faster than fp32.
  kInt16Pairs,
  kInt8Quads,
  kInt8QuadsBf16Attention,
};

struct FormatTraits {
  std::string_view name;
  std::string_view description;

  // How many features share a 32-bit lane in an operand (the activations that
  // one kernel passes to the next), and how many share one in a linear layer's
  // matmul.
  int features_per_lane;
  int features_per_step;
};

inline constexpr auto kFormats = std::to_array<FormatTraits>({
    {"fp32", "fp32", 1, 1},
    {"fp16_weights", "fp16 weights, fp32 products", 1, 1},
    {"bf16_pairs", "bf16 products", 2, 2},
    {"bf16_matrices", "bf16 products on AMX, fp32 attention", 1, 2},
    {"int16_pairs", "int16 products", 1, 2},
    {"int8_quads", "int8 products, int16 attention", 1, 4},
    {"int8_quads_bf16_attention", "int8 products, bf16 attention", 2, 4},
});

constexpr const FormatTraits& TraitsOf(Format format) {
  return kFormats[static_cast<int>(format)];
}

constexpr bool IsFixedPointFormat(Format format) {
  return format == Format::kInt16Pairs ||
         TraitsOf(format).features_per_step == 4;
}

constexpr int FeaturesPerLane(Format format) {
  return TraitsOf(format).features_per_lane;
}

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_FORMAT_H_
