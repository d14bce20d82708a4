// Chooses the CPUs to which a given number of threads should be pinned.

#ifndef ESMARK_HW_PINNING_H_
#define ESMARK_HW_PINNING_H_

#include <array>
#include <string_view>
#include <vector>

#include "result/machine.h"

namespace esmark::internal {

enum class Pinning {
  kCompact,     // Neighbouring CPUs, SMT siblings included.
  kSpread,      // Round-robin over packages, NUMA nodes, L3s and cores.
  kOnePerCore,  // Neighbouring cores, without their siblings.
  kOnePerL3,
  kFastCores,  // One CPU on each core of the fastest allowed kind.
};

inline constexpr std::array<std::string_view, 5> kPinningNames = {
    "compact", "spread", "one-per-core", "one-per-l3", "fast-cores"};

// Returns the allowed CPUs that `pinning` can use, in the order in which it
// takes them.
std::vector<int> PinningOrder(const Topology& topology, Pinning pinning);

// Returns the first `threads` CPUs of PinningOrder(), or all of them if there
// are fewer.
CpuSet PlanPinning(const Topology& topology, Pinning pinning, int threads);

}  // namespace esmark::internal

#endif  // ESMARK_HW_PINNING_H_
