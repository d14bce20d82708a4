// bf16 matmuls on AMX, Intel's matrix unit. This code has never run on that
// hardware; its tests use an emulation of the instructions.

#ifndef ESMARK_ENGINE_KERNELS_CPU_AMX_H_
#define ESMARK_ENGINE_KERNELS_CPU_AMX_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "engine/kernels/cpu/kernels.h"

namespace esmark::internal::cpu {

// Returns whether the CPU has AMX for bf16, and the OS lets this process use
// it.
bool HasAmx();

// Computes `product` on AMX. This is a MatrixUnit. Call it only if HasAmx().
void MultiplyOnAmx(const MatrixProduct& product);

// The shapes of AMX's registers, in the layout that LDTILECFG reads.
struct alignas(64) AmxConfig {
  // A register has at most this many rows, of as many 32-bit words.
  static constexpr int kSide = 16;

  void SetShape(int tile, int row_count, int words) {
    rows[tile] = static_cast<uint8_t>(row_count);
    bytes_per_row[tile] = static_cast<uint16_t>(words * sizeof(float));
  }

  uint8_t palette = 1;
  std::array<uint8_t, 15> reserved = {};
  std::array<uint16_t, 16> bytes_per_row = {};
  std::array<uint8_t, 16> rows = {};
};
static_assert(sizeof(AmxConfig) == 64);

// Computes `product` with the instructions of `amx`, which are real or
// emulated. `product` must have 48 tokens, as an AVX-512 tile does. The strides
// passed to `amx` are in 32-bit words.
template <typename Instructions>
void MultiplyInAmxRegisters(const MatrixProduct& product, Instructions& amx) {
  constexpr int kSide = AmxConfig::kSide;
  // Registers 0 to 2 are the accumulators. Leftover steps, which do not fill a
  // whole register, use a pair of smaller registers.
  constexpr int kWeights = 3;
  constexpr int kOperand = 4;
  constexpr int kLastWeights = 5;
  constexpr int kLastOperand = 6;
  const int last_steps = product.steps % kSide;
  const int whole_steps = product.steps - last_steps;
  const auto for_each_sum = [](auto visit) {
    visit.template operator()<0>();
    visit.template operator()<1>();
    visit.template operator()<2>();
  };

  for (int output = 0; output < product.outputs; output += kSide) {
    const int rows = std::min(kSide, product.outputs - output);
    if (output == 0 || rows < kSide) {
      AmxConfig config;
      for (int sum = 0; sum < 3; ++sum) config.SetShape(sum, rows, kSide);
      config.SetShape(kWeights, rows, kSide);
      config.SetShape(kOperand, kSide, kSide);
      if (last_steps > 0) {
        config.SetShape(kLastWeights, rows, last_steps);
        config.SetShape(kLastOperand, last_steps, kSide);
      }
      amx.Configure(config);
    }
    const Word* weights = product.weights + ptrdiff_t{output} * product.steps;
    float* sums = product.sums + ptrdiff_t{output} * product.tokens;
    const auto multiply = [&]<int kLeft, int kRight>(int step) {
      const Word* operand = product.operand + ptrdiff_t{step} * product.tokens;
      amx.template Load<kLeft>(weights + step, product.steps);
      for_each_sum([&]<int kSum>() {
        amx.template Load<kRight>(operand + kSum * kSide, product.tokens);
        amx.template MultiplyAdd<kSum, kLeft, kRight>();
      });
    };

    for_each_sum([&]<int kSum>() {
      amx.template Load<kSum>(sums + kSum * kSide, product.tokens);
    });
    for (int step = 0; step < whole_steps; step += kSide)
      multiply.template operator()<kWeights, kOperand>(step);
    if (last_steps > 0)
      multiply.template operator()<kLastWeights, kLastOperand>(whole_steps);
    for_each_sum([&]<int kSum>() {
      amx.template Store<kSum>(sums + kSum * kSide, product.tokens);
    });
  }
  amx.Release();
}

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_AMX_H_
