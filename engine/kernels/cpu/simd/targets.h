#ifndef ESMARK_ENGINE_KERNELS_CPU_SIMD_TARGETS_H_
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_TARGETS_H_

#include <string_view>
#include <vector>

#include "engine/kernels/cpu/isa.h"

namespace esmark::internal::cpu {

// An instruction set that esmark knows, whether or not this machine supports
// it.
struct Target {
  std::string_view name;
  Isa (*describe)();  // Null unless it was compiled and this machine runs it.
  bool needs_self_check = false;  // As in Isa.
};

// Returns every instruction set that esmark knows, best first.
std::vector<Target> Targets();

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_TARGETS_H_
