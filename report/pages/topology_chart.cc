#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/format.h"
#include "report/pages/report_charts.h"

namespace esmark::internal::report {
namespace {

Json CardsOn(const Topology& topology, int node) {
  Json cards = Json::array();
  for (const AcceleratorCard& card : topology.accelerators) {
    if (card.node == node)
      cards.push_back(absl::StrCat(card.model, " at ", card.bus));
  }
  return cards;
}

Json CoreBox(const Core& core, int fastest_kind) {
  Json cpus = Json::array();
  for (const int cpu : core.cpus)
    cpus.push_back({{"number", cpu}, {"allowed", core.allowed.contains(cpu)}});
  return {{"cpus", cpus}, {"slow", core.kind < fastest_kind}};
}

}  // namespace

Json TopologyChart(const Topology& topology) {
  int fastest_kind = 0;
  for (const Core& core : topology.cores)
    fastest_kind = std::max(fastest_kind, core.kind);
  std::map<int, std::map<int, std::map<int, Json>>> tree;
  for (const Core& core : topology.cores)
    tree[core.package][core.node][core.l3].push_back(
        CoreBox(core, fastest_kind));

  Json chart = {{"packages", Json::array()},
                {"other_cards", CardsOn(topology, -1)},
                {"notes", Json::array()}};
  for (const auto& [package, nodes] : tree) {
    Json box = {{"number", package}};
    for (const auto& [node, caches] : nodes) {
      const bool has_memory =
          node >= 0 && node < std::ssize(topology.node_bytes);
      Json inner = {
          {"number", node},
          {"memory",
           has_memory ? FormatBytes(topology.node_bytes[node]) : "no memory"},
          {"cards", CardsOn(topology, node)}};
      for (const auto& [l3, cores] : caches) inner["caches"].push_back(cores);
      box["nodes"].push_back(std::move(inner));
    }
    chart["packages"].push_back(std::move(box));
  }
  for (const Cache& cache : topology.caches)
    chart["notes"].push_back(absl::StrCat("L", cache.level, ": ", cache.count,
                                          " of ", FormatBytes(cache.bytes)));
  if (topology.quota > 0)
    chart["notes"].push_back(absl::StrFormat("quota: %g CPUs", topology.quota));
  return chart;
}

}  // namespace esmark::internal::report
