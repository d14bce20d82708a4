#include "report/text/fleet.h"

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text/format.h"
#include "base/text/json.h"
#include "base/text/printable.h"
#include "report/text/table.h"

namespace esmark::internal::report {
namespace {

constexpr size_t kMostEvidenceBytes = 300;

std::string FleetHeadline(const Fleet& fleet) {
  size_t results = 0;
  for (const Fleet::Group& group : fleet.groups) results += group.nodes;
  std::set<std::string_view> nodes;
  for (const Fleet::Outlier& outlier : fleet.outliers)
    nodes.insert(outlier.node);
  return absl::StrCat(
      absl::AsciiStrToUpper(Name(fleet.verdict)), ": ",
      Counted(results, "result"), " in ", Counted(fleet.groups.size(), "group"),
      "; ",
      nodes.empty()
          ? "no node stands out"
          : absl::StrCat(nodes.size(), nodes.size() == 1 ? " node stands out"
                                                         : " nodes stand out"));
}

Table Outliers(const Fleet& fleet) {
  Table table = {{"Node", "Finding", "Evidence"}};
  for (const auto& [node, kind, evidence] : fleet.outliers)
    table.rows.push_back(
        {node, kind, ShortenToWords(evidence, kMostEvidenceBytes)});
  return table;
}

Table Groups(const Fleet& fleet) {
  Table table = {{"Results", "Group"}};
  for (const auto& [name, nodes] : fleet.groups)
    table.rows.push_back(
        {absl::StrCat(nodes),
         name + (nodes < kLeastNodesForSpeed ? " (too few to compare speeds)"
                                             : "")});
  return table;
}

Table Inconclusive(const Fleet& fleet) {
  Table table = {{"Against the baseline"}};
  for (const std::string& each : fleet.inconclusive)
    table.rows.push_back({each});
  return table;
}

std::string Caveat(const Fleet& fleet) {
  return fleet.has_baseline ? ""
                            : "\nWithout --baseline, speed was not judged "
                              "beyond each group's own median.\n";
}

}  // namespace

std::string RenderFleet(const Fleet& fleet) {
  return absl::StrCat(FleetHeadline(fleet), "\n", Outliers(fleet).ToText(),
                      fleet.outliers.empty() ? "" : "\n",
                      Groups(fleet).ToText(), Inconclusive(fleet).ToText(),
                      Caveat(fleet));
}

std::string RenderFleetMarkdown(const Fleet& fleet) {
  return absl::StrCat("### ", FleetHeadline(fleet), "\n",
                      Outliers(fleet).ToMarkdown(), Groups(fleet).ToMarkdown(),
                      Inconclusive(fleet).ToMarkdown(), Caveat(fleet));
}

std::string RenderFleetJson(const Fleet& fleet) {
  Json json = {{"verdict", Name(fleet.verdict)},
               {"inconclusive", fleet.inconclusive},
               {"groups", Json::array()},
               {"outliers", Json::array()}};
  for (const auto& [name, nodes] : fleet.groups)
    json["groups"].push_back({{"name", name}, {"nodes", nodes}});
  for (const auto& [node, kind, evidence] : fleet.outliers)
    json["outliers"].push_back(
        {{"node", node}, {"kind", kind}, {"evidence", evidence}});
  return DumpJson(json, /*indent=*/1) + "\n";
}

}  // namespace esmark::internal::report
