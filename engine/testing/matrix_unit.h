// A stand-in for AMX, so that any machine tests what is built around it.

#ifndef ESMARK_ENGINE_TESTING_MATRIX_UNIT_H_
#define ESMARK_ENGINE_TESTING_MATRIX_UNIT_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "engine/kernels/cpu/isa.h"

namespace esmark {

inline void MultiplyInScalars(const cpu::MatrixProduct& product) {
  const auto dot = [](float left, float right) {
    const auto half = [](float pair, int shift) {
      return std::bit_cast<float>(std::bit_cast<uint32_t>(pair) >> shift << 16);
    };
    return half(left, 0) * half(right, 0) + half(left, 16) * half(right, 16);
  };
  for (int output = 0; output < product.outputs; ++output) {
    float* sums = product.sums + output * product.tokens;
    if (!product.add) std::fill_n(sums, product.tokens, 0.0f);
    for (int step = 0; step < product.steps; ++step) {
      for (int token = 0; token < product.tokens; ++token) {
        sums[token] += dot(product.weights[output * product.steps + step],
                           product.operand[step * product.tokens + token]);
      }
    }
  }
}

// Keeps a real unit, where `isa` has one.
inline cpu::Isa WithMatrixUnit(cpu::Isa isa) {
  if (isa.matrix_unit == nullptr) isa.matrix_unit = MultiplyInScalars;
  return isa;
}

}  // namespace esmark

#endif  // ESMARK_ENGINE_TESTING_MATRIX_UNIT_H_
