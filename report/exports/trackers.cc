#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/text/json.h"
#include "base/text/printable.h"
#include "report/exports/exports.h"
#include "report/exports/figures.h"
#include "report/text/phrases.h"
#include "report/text/scope.h"

namespace esmark::internal::report {
namespace {

// Escapes angle brackets too, since consumers paste this JSON into pages.
std::string InertJson(const Json& json) {
  return absl::StrReplaceAll(DumpJson(json, /*indent=*/1),
                             {{"<", "\\u003c"}, {">", "\\u003e"}}) +
         "\n";
}

}  // namespace

std::string RenderBencher(const Result& result, int version) {
  Json json = Json::object();
  for (const auto& [name, record, estimate] : FiguresOf(result)) {
    // Bencher's latency is in nanoseconds.
    const bool is_time = record->unit == "s";
    const double scale = is_time ? 1e9 : 1;
    Json measures;
    measures[is_time ? "latency" : "throughput"] = {
        {"value", estimate.median * scale},
        {"lower_value", estimate.low * scale},
        {"upper_value", estimate.high * scale}};
    // Version 1 has a list, with an entry for each set of parameters.
    json[Printable(name)] =
        version == 0 ? measures : Json::array({{{"measures", measures}}});
  }
  return InertJson(json);
}

std::string RenderGithub(const Result& result) {
  std::vector<std::string> about = Caveats(result);
  about.insert(about.begin(), absl::StrCat(DescribeSubject(result), ", on ",
                                           result.machine.host, ": ",
                                           DescribeScope(result), "."));
  Json json = Json::array();
  for (auto [name, record, estimate] : FiguresOf(result)) {
    const bool inverts = record->better == "lower";
    if (inverts)
      estimate = {1 / estimate.median, 1 / estimate.high, 1 / estimate.low};
    json.push_back(
        {{"name", Printable(name)},
         {"unit", Printable(inverts ? "1/" + record->unit : record->unit)},
         {"value", estimate.median},
         {"range",
          absl::StrFormat("± %.3g", (estimate.high - estimate.low) / 2)},
         {"extra", Printable(absl::StrJoin(about, " "))}});
  }
  return InertJson(json);
}

}  // namespace esmark::internal::report
