// Scalar access to operands, for the code that is not worth vectorising. In an
// operand, a 32-bit word holds one fp32 feature or two bf16 ones.

#ifndef ESMARK_ENGINE_KERNELS_CPU_OPERAND_H_
#define ESMARK_ENGINE_KERNELS_CPU_OPERAND_H_

#include <bit>
#include <cstdint>

#include "base/half.h"
#include "engine/kernels/cpu/format.h"

namespace esmark::cpu {

inline float PackBf16Pair(float first, float second) {
  return std::bit_cast<float>(FloatToBf16Bits(first) |
                              uint32_t{FloatToBf16Bits(second)} << 16);
}

// Returns `feature`, given word number `feature` / FeaturesPerLane(format).
inline float FeatureInWord(float word, int feature, Format format) {
  if (FeaturesPerLane(format) == 1) return word;
  const auto pair = std::bit_cast<uint32_t>(word);
  return Bf16BitsToFloat(static_cast<uint16_t>(pair >> (feature % 2 * 16)));
}

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_OPERAND_H_
