#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "base/text/json.h"
#include "report/exports/export_files.h"
#include "report/exports/exports.h"
#include "report/text/phrases.h"
#include "report/text/scope.h"
#include "report/text/template.h"

namespace esmark::internal::report {
namespace {

// Returns JUnit's element for a case that did not pass.
std::string ElementFor(const CaseRecord& record) {
  if (record.status == CaseStatus::kFail) return "failure";
  return record.failed() || record.missed() ? "error" : "skipped";
}

// Most CI systems show only cases, so what else they must show becomes one.
std::vector<CaseRecord> CasesForJunit(const Result& result) {
  std::vector<CaseRecord> cases = result.cases;
  if (result.verdict != Verdict::kPass &&
      std::ranges::none_of(cases, [](const CaseRecord& record) {
        return record.failed() || record.missed();
      }))
    cases.push_back({.id = "verdict", .reason = "no case passed"});
  if (const std::string selection = DescribeSelection(result.settings);
      !selection.empty())
    cases.push_back({.id = "rest-of-the-suite",
                     .subject = "esmark",
                     .required = false,
                     .reason = "not selected: " + selection});
  return cases;
}

Json SuiteView(const Result& result) {
  Json cases = Json::array();
  std::map<std::string, int> totals = {
      {"failure", 0}, {"error", 0}, {"skipped", 0}};
  for (const CaseRecord& record : CasesForJunit(result)) {
    Json& view = cases.emplace_back(
        Json{{"id", record.id},
             {"subject", record.subject},
             {"reason", record.reason},
             {"seconds", absl::StrFormat("%.3f", record.seconds)},
             {"checks", absl::StrJoin(record.checks, "; ",
                                      [](std::string* out, const Check& check) {
                                        *out += DescribeCheck(check);
                                      })}});
    if (record.status == CaseStatus::kPass) continue;
    view["element"] = ElementFor(record);
    ++totals[ElementFor(record)];
  }
  return {{"command", result.command},
          {"started", result.started},
          {"seconds", absl::StrFormat("%.3f", result.seconds)},
          {"host", result.machine.host},
          {"verdict", Name(result.verdict)},
          {"outcome", Name(OutcomeOf(result))},
          {"subject", DescribeSubject(result)},
          {"scope", DescribeScope(result)},
          {"caveats", Caveats(result)},
          {"totals", totals},
          {"cases", std::move(cases)}};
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

}  // namespace esmark::internal::report
