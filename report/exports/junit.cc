#include "report/exports/junit.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "base/text/json.h"
#include "report/exports/export_files.h"
#include "report/text/result_view.h"
#include "report/text/template.h"

namespace esmark {
namespace {

Json SuiteView(const Result& result) {
  Json view = ResultView(result);
  std::map<std::string, int> totals = {
      {"failure", 0}, {"error", 0}, {"skipped", 0}};
  if (result.verdict != Verdict::kPass &&
      std::ranges::none_of(view["cases"], [](const Json& each) {
        return each["problem"].get<bool>();
      })) {
    view["cases"].push_back(
        CaseView({.id = "verdict", .reason = "no case passed"}));
  }
  for (Json& each : view["cases"]) {
    if (each["status"] == "pass") continue;
    const char* element = each["status"] == "fail" ? "failure"
                          : each["problem"]        ? "error"
                                                   : "skipped";
    each["element"] = element;
    ++totals[element];
  }
  view["totals"] = totals;
  view["seconds"] = absl::StrFormat("%.3f", result.seconds);
  return view;
}

}  // namespace

std::string RenderJunit(absl::Span<const Result> results) {
  Json view = {{"tests", 0}, {"failure", 0}, {"error", 0}};
  double seconds = 0;
  for (const Result& result : results) {
    const Json& suite = view["suites"].emplace_back(SuiteView(result));
    view["tests"] = view["tests"].get<size_t>() + suite["cases"].size();
    for (const char* kind : {"failure", "error"})
      view[kind] = view[kind].get<int>() + suite["totals"][kind].get<int>();
    seconds += result.seconds;
  }
  view["seconds"] = absl::StrFormat("%.3f", seconds);
  return FillTemplate(ExportFiles(), "junit.xml", std::move(view));
}

}  // namespace esmark
