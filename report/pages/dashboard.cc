#include "report/pages/dashboard.h"

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text/json.h"
#include "report/analysis/history.h"
#include "report/pages/page.h"

namespace esmark {
namespace {

constexpr size_t kMostProblemsNamed = 3;

// Digits beyond these would only make the page larger.
double Rounded(double value) {
  double rounded = 0;
  return absl::SimpleAtod(absl::StrFormat("%.4g", value), &rounded) ? rounded
                                                                    : value;
}

// Names each line once, so that it has one colour in every chart.
class LineNames {
 public:
  size_t IndexOf(const std::string& name) {
    const auto [entry, is_new] = indices_.try_emplace(name, names_.size());
    if (is_new) names_.push_back(name);
    return entry->second;
  }
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::map<std::string, size_t> indices_;
  std::vector<std::string> names_;
};

Json RunView(const Result& result, LineNames& lines) {
  std::vector<std::string> problems;
  for (const CaseRecord& record : result.cases) {
    if (record.failed() || record.missed()) problems.push_back(record.id);
  }
  if (const size_t count = problems.size(); count > kMostProblemsNamed + 1) {
    problems.resize(kMostProblemsNamed);
    problems.push_back(
        absl::StrCat("and ", count - kMostProblemsNamed, " more"));
  }
  return {{"time", absl::ToUnixSeconds(StartOf(result))},
          {"commit", CommitOf(result)},
          {"host", result.machine.host},
          {"verdict", Name(result.verdict)},
          {"problems", problems},
          {"line", lines.IndexOf(LineOf(result))}};
}

Json SeriesView(const std::string& name, const Series& series,
                LineNames& names) {
  constexpr std::array kKinds = {"speed", "ratio", "error"};
  Json view = {{"name", name},
               {"kind", kKinds[static_cast<int>(series.kind)]},
               {"unit", series.unit},
               {"lowerIsBetter", series.lower_is_better}};
  for (const auto& [label, line] : series.lines) {
    Json points = Json::array();
    for (const auto& [run, estimate, spoiled] : line.points)
      points.push_back({run, Rounded(estimate.median), Rounded(estimate.low),
                        Rounded(estimate.high), spoiled ? 1 : 0});
    Json shifts = Json::array();
    for (const Shift& shift : line.shifts)
      shifts.push_back({{"before", line.points[shift.first - 1].run},
                        {"after", line.points[shift.first].run},
                        {"ratio", Rounded(shift.ratio)}});
    view["lines"].push_back({{"line", names.IndexOf(label)},
                             {"points", std::move(points)},
                             {"shifts", std::move(shifts)}});
  }
  return view;
}

}  // namespace

std::string RenderDashboard(const ResultSet& set, double threshold) {
  LineNames lines;
  Json data = {{"series", Json::array()}};
  for (const Result& result : set.results)
    data["runs"].push_back(RunView(result, lines));
  for (const auto& [name, series] : MakeHistory(set.results, threshold))
    data["series"].push_back(SeriesView(name, series, lines));
  data["lines"] = lines.names();
  return RenderPage("dashboard.html",
                    {{"data", DumpJson(data)},
                     {"runs", set.results.size()},
                     {"first", set.results.front().started.substr(0, 10)},
                     {"last", set.results.back().started.substr(0, 10)},
                     {"threshold", absl::StrFormat("%g", 100 * threshold)},
                     {"unreadable", set.unreadable}});
}

}  // namespace esmark
