// Plans which CPUs a number of threads should have.

#ifndef ESMARK_HW_PINNING_H_
#define ESMARK_HW_PINNING_H_

#include <array>
#include <string_view>
#include <vector>

#include "result/machine.h"

namespace esmark {

enum class Pinning {
  kCompact,     // Neighbours, SMT siblings included.
  kSpread,      // Packages take turns, and within them nodes, caches and cores.
  kOnePerCore,  // Neighbouring cores, without their siblings.
  kOnePerL3,
  kFastCores,  // One for each core of the fastest kind that is allowed.
};

inline constexpr std::array<std::string_view, 5> kPinningNames = {
    "compact", "spread", "one-per-core", "one-per-l3", "fast-cores"};

// Returns the allowed CPUs that `pinning` can use, in the order in which it
// takes them.
std::vector<int> PinningOrder(const Topology& topology, Pinning pinning);

// The first `threads` of those, or all if there are fewer.
CpuSet PlanPinning(const Topology& topology, Pinning pinning, int threads);

}  // namespace esmark

#endif  // ESMARK_HW_PINNING_H_
