// Conversions between fp32 and the two 16-bit formats, fp16 and bf16. All round
// to nearest with ties to even, and preserve NaN and infinity.

#ifndef ESMARK_BASE_HALF_H_
#define ESMARK_BASE_HALF_H_

#include <bit>
#include <cmath>
#include <cstdint>

namespace esmark::internal {

inline float Fp16BitsToFloat(uint16_t bits) {
  return static_cast<float>(std::bit_cast<_Float16>(bits));
}

inline uint16_t FloatToFp16Bits(float value) {
  return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
}

inline float RoundToFp16(float value) {
  return static_cast<float>(static_cast<_Float16>(value));
}

inline float Bf16BitsToFloat(uint16_t bits) {
  return std::bit_cast<float>(uint32_t{bits} << 16);
}

inline uint16_t FloatToBf16Bits(float value) {
  constexpr uint16_t kNan = 0x7fc0;
  if (std::isnan(value)) return kNan;
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t is_odd = (bits >> 16) & 1;
  return static_cast<uint16_t>((bits + 0x7fff + is_odd) >> 16);
}

inline float RoundToBf16(float value) {
  return Bf16BitsToFloat(FloatToBf16Bits(value));
}

}  // namespace esmark::internal

#endif  // ESMARK_BASE_HALF_H_
