#include "hw/pinning.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <vector>

#include "absl/types/span.h"

namespace esmark::internal {
namespace {

using Cores = std::vector<const Core*>;

// Returns `cores` in round-robin order over the groups of the first of
// `levels`. The remaining levels order each group in the same way.
Cores RoundRobin(const Cores& cores, absl::Span<int Core::* const> levels) {
  if (levels.empty()) return cores;
  std::map<int, Cores> groups;
  for (const Core* core : cores) groups[core->*levels.front()].push_back(core);
  std::multimap<size_t, const Core*> by_turn;
  for (const auto& [index, group] : groups) {
    size_t turn = 0;
    for (const Core* core : RoundRobin(group, levels.subspan(1)))
      by_turn.emplace(turn++, core);
  }
  Cores order;
  for (const auto& [turn, core] : by_turn) order.push_back(core);
  return order;
}

}  // namespace

std::vector<int> PinningOrder(const Topology& topology, Pinning pinning) {
  Cores cores;
  int fastest = 0;
  for (const Core& core : topology.cores) {
    if (core.allowed.empty()) continue;
    cores.push_back(&core);
    fastest = std::max(fastest, core.kind);
  }
  if (pinning == Pinning::kSpread || pinning == Pinning::kOnePerL3)
    cores = RoundRobin(cores, {&Core::package, &Core::node, &Core::l3});

  std::vector<int> order;
  std::vector<int> siblings;
  std::set<int> caches_taken;
  for (const Core* core : cores) {
    if (pinning == Pinning::kFastCores && core->kind != fastest) continue;
    if (pinning == Pinning::kOnePerL3 && !caches_taken.insert(core->l3).second)
      continue;
    order.push_back(*core->allowed.begin());
    std::vector<int>& rest = pinning == Pinning::kCompact ? order : siblings;
    rest.insert(rest.end(), std::next(core->allowed.begin()),
                core->allowed.end());
  }
  if (pinning == Pinning::kSpread)
    order.insert(order.end(), siblings.begin(), siblings.end());
  return order;
}

CpuSet PlanPinning(const Topology& topology, Pinning pinning, int threads) {
  const std::vector<int> order = PinningOrder(topology, pinning);
  return {order.begin(),
          order.begin() + std::min<int64_t>(threads, std::ssize(order))};
}

}  // namespace esmark::internal
