#include "engine/kernels/cpu/emulation.h"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// Apart from the baseline, only AVX2 is worth its build time.
#define HWY_DISABLED_TARGETS                                              \
  (~(HWY_AVX2 | HWY_SSE2 | HWY_NEON | HWY_NEON_WITHOUT_AES | HWY_EMU128 | \
     HWY_SCALAR))

// Highway compiles the rest of this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/kernels/cpu/simd/emulation.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "engine/kernels/cpu/simd/kernels-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace esmark::internal::cpu::HWY_NAMESPACE {
namespace {

Isa WithEveryFormat() {
  Isa isa = {.name = "emulated"};
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    (AddKernels<static_cast<Format>(kIndex)>(isa), ...);
  }(std::make_index_sequence<kFormats.size()>());
  return isa;
}

}  // namespace
}  // namespace esmark::internal::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace esmark::internal::cpu {

HWY_EXPORT(WithEveryFormat);

void MultiplyInScalars(const MatrixProduct& product) {
  const auto dot = [](Word left, Word right) {
    const auto half = [](Word pair, int shift) {
      return std::bit_cast<float>(std::bit_cast<uint32_t>(pair) >> shift << 16);
    };
    return half(left, 0) * half(right, 0) + half(left, 16) * half(right, 16);
  };
  for (int output = 0; output < product.outputs; ++output) {
    float* sums = product.sums + output * product.tokens;
    for (int step = 0; step < product.steps; ++step) {
      for (int token = 0; token < product.tokens; ++token) {
        sums[token] += dot(product.weights[output * product.steps + step],
                           product.operand[step * product.tokens + token]);
      }
    }
  }
}

std::vector<Isa> IsasWithEmulation() {
  std::vector<Isa> isas(AvailableIsas().begin(), AvailableIsas().end());
  isas.push_back(HWY_DYNAMIC_DISPATCH(WithEveryFormat)());
  for (Isa& isa : isas) {
    if (isa.matrix_unit == nullptr) isa.matrix_unit = MultiplyInScalars;
  }
  return isas;
}

}  // namespace esmark::internal::cpu
#endif  // HWY_ONCE
