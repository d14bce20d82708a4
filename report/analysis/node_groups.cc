#include "report/analysis/node_groups.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "report/analysis/comparability.h"
#include "report/analysis/history.h"

namespace esmark::internal::report {
namespace {

constexpr size_t kLeastGroup = 3;
constexpr size_t kLeastShareOfFamily = 10;

using Family = std::map<Labels, std::vector<Node>>;

Labels ConfigurationOf(const Result& result) {
  Labels configuration = HardwareOf(result);
  // The fingerprint only duplicates fields that a report can name.
  if (configuration.contains("memory_gib")) configuration.erase("fingerprint");
  configuration.merge(SetupOf(result));
  configuration.merge(SoftwareOf(result));
  return configuration;
}

// Counts distinct hosts, since a host has one result for each of its devices.
size_t CountHosts(const std::vector<Node>& nodes) {
  std::set<std::string_view> hosts;
  for (const Node& node : nodes) hosts.insert(node.result->machine.host);
  return hosts.size();
}

std::vector<NodeGroup> Split(const Family& family) {
  size_t total = 0;
  size_t largest = 0;
  for (const auto& [configuration, nodes] : family) {
    total += CountHosts(nodes);
    largest = std::max(largest, CountHosts(nodes));
  }
  std::vector<NodeGroup> groups;
  std::vector<Node> rare;
  for (const auto& [configuration, nodes] : family) {
    const size_t hosts = CountHosts(nodes);
    if (hosts == largest ||
        (hosts >= kLeastGroup && hosts * kLeastShareOfFamily >= total)) {
      groups.push_back({LineOf(*nodes.front().result), configuration, nodes});
    } else {
      rare.insert(rare.end(), nodes.begin(), nodes.end());
    }
  }
  for (const Node& node : rare) {
    const auto distance = [&](const NodeGroup& group) {
      return Differences(group.configuration, node.configuration,
                         /*only_shared=*/false)
          .size();
    };
    std::ranges::min_element(groups, {}, distance)->nodes.push_back(node);
  }
  return groups;
}

}  // namespace

std::vector<NodeGroup> GroupNodes(absl::Span<const Result> results) {
  std::map<std::vector<std::string>, Family> families;
  for (const Result& result : results) {
    const Node node = {&result, ConfigurationOf(result)};
    Labels setup = SetupOf(result);
    families[{result.machine.cpu, setup["subject"], setup["model"],
              setup["precision"], setup["device"], setup["rounds"]}]
            [node.configuration]
                .push_back(node);
  }
  std::vector<NodeGroup> groups;
  for (const auto& [key, family] : families)
    std::ranges::move(Split(family), std::back_inserter(groups));
  return groups;
}

}  // namespace esmark::internal::report
