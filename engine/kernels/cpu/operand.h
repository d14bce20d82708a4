// Scalar access to operands, for the code that is not worth vectorising.

#ifndef ESMARK_ENGINE_KERNELS_CPU_OPERAND_H_
#define ESMARK_ENGINE_KERNELS_CPU_OPERAND_H_

#include <bit>
#include <cstdint>

#include "base/half.h"
#include "engine/kernels/cpu/format.h"
#include "engine/kernels/cpu/layout.h"

namespace esmark::internal::cpu {

inline Word PackBf16Pair(float first, float second) {
  return std::bit_cast<Word>(FloatToBf16Bits(first) |
                             uint32_t{FloatToBf16Bits(second)} << 16);
}

// Returns the value of feature number `feature`. `word` must come from row
// `feature` / FeaturesPerLane(format).
inline float FeatureInWord(Word word, int feature, Format format) {
  if (FeaturesPerLane(format) == 1) return word.bits;
  const auto pair = std::bit_cast<uint32_t>(word);
  return Bf16BitsToFloat(static_cast<uint16_t>(pair >> (feature % 2 * 16)));
}

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_OPERAND_H_
