#include "report/pages/dashboard.h"

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "base/text/format.h"
#include "base/text/json.h"
#include "report/analysis/history.h"
#include "report/pages/alerts.h"
#include "report/pages/case_tables.h"
#include "report/pages/named_history.h"
#include "report/pages/page.h"
#include "report/text/phrases.h"
#include "report/text/scope.h"
#include "report/text/table.h"

namespace esmark::internal::report {
namespace {

class Dashboard {
 public:
  Dashboard(const ResultSet& set, double threshold)
      : set_(set),
        results_(set.results),
        threshold_(threshold),
        history_(results_, threshold) {}

  Json View() {
    Json view = {{"title", absl::StrCat("esmark: ", results_.size(), " runs")},
                 {"run_count", Counted(results_.size(), "run")},
                 {"first", results_.front().started.substr(0, 10)},
                 {"last", results_.back().started.substr(0, 10)},
                 {"common", history_.CommonParts()},
                 {"threshold", absl::StrFormat("%g", 100 * threshold_)},
                 {"alerts", AlertsView(history_, set_.unreadable, threshold_)},
                 {"jobs", Jobs()},
                 {"changes", TableView(ChangePoints())},
                 {"runs", DumpJson(Runs())}};
    constexpr std::array kKinds = {"speed", "ratio", "error"};
    for (const char* kind : kKinds) view[kind] = Json::array();
    for (const auto& [name, series] : history_.series()) {
      const char* kind = kKinds[static_cast<int>(series.kind)];
      view[kind].push_back(
          SeriesView(series.kind == Series::Kind::kError
                         ? absl::StrCat(TitleOfTheme(name), " (", name, "/*)")
                         : name,
                     kind, series));
    }
    return view;
  }

 private:
  Json Jobs() const {
    Json jobs = Json::array();
    for (const auto& [job, runs] : history_.runs_by_job()) {
      const Result& last = results_[runs.back()];
      std::map<Outcome, size_t> counts;
      for (const size_t run : runs) ++counts[OutcomeOf(results_[run])];
      const auto format = [](std::string* out, const auto& count) {
        absl::StrAppend(out, Name(count.first), ": ", count.second);
      };
      jobs.push_back({{"name", history_.ShortName(runs.back())},
                      {"keywords", absl::StrCat(job.first, " ", job.second)},
                      {"scope", job.second},
                      {"outcome", Name(OutcomeOf(last))},
                      {"latest", LabelOfRun(last)},
                      {"counts", absl::StrJoin(counts, ", ", format)},
                      {"caveats", Caveats(last)},
                      {"chart", ChartView("verdicts", "The verdict of each run",
                                          {{"runs", runs}})}});
    }
    return jobs;
  }

  Table ChangePoints() const {
    std::multimap<size_t, std::vector<std::string>, std::greater<>>
        newest_first;
    for (const auto& [name, series] : history_.series()) {
      for (const auto& [label, line] : series.lines) {
        for (const auto& [first, ratio] : line.shifts) {
          const size_t after = line.points[first].run;
          newest_first.insert(
              {after,
               {DescribeRatio(ratio),
                history_.Between(line.points[first - 1].run, after), name,
                history_.ShortName(series, line)}});
        }
      }
    }
    Table table = {{"Change", "Commits", "Series", "Line"}};
    for (auto& [run, row] : newest_first) table.rows.push_back(std::move(row));
    return table;
  }

  // The charts refer to these by index.
  Json Runs() const {
    Json runs = Json::array();
    for (const Result& result : results_) {
      runs.push_back({{"time", absl::ToUnixMillis(StartOf(result))},
                      {"commit", LabelOfRun(result)},
                      {"host", result.machine.host},
                      {"outcome", Name(OutcomeOf(result))},
                      {"problems", DescribeProblems(result)}});
    }
    return runs;
  }

  Json SeriesView(const std::string& name, const char* kind,
                  const Series& series) {
    Json lines = Json::array();
    Table latest = {{"Line", "Latest", "Commit"}};
    for (const auto& [label, line] : series.lines) {
      Json points = Json::array();
      for (const auto& [run, estimate, disturbed] : line.points)
        points.push_back({run, RoundForChart(estimate.median),
                          RoundForChart(estimate.low),
                          RoundForChart(estimate.high), disturbed});
      Json shifts = Json::array();
      for (const auto& [first, ratio] : line.shifts)
        shifts.push_back({{"run", line.points[first].run},
                          {"slower", ratio < 1},
                          {"text", DescribeRatio(ratio)}});
      const std::string short_name = history_.ShortName(series, line);
      lines.push_back(
          {{"name", short_name},
           {"keywords", label},
           {"colour",
            colours_.try_emplace(short_name, colours_.size()).first->second},
           {"points", std::move(points)},
           {"shifts", std::move(shifts)}});
      const Line::Point& last = line.points.back();
      latest.rows.push_back(
          {short_name,
           series.kind == Series::Kind::kError
               ? absl::StrFormat("%.0f%% of the budget",
                                 100 * last.estimate.median)
               : FormatValue(last.estimate.median, series.unit),
           LabelOfRun(results_[last.run])});
    }
    return {{"name", name},
            {"table", TableView(latest)},
            {"chart", ChartView("history", name,
                                {{"kind", kind},
                                 {"name", name},
                                 {"unit", series.unit},
                                 {"lowerIsBetter", series.lower_is_better},
                                 {"lines", std::move(lines)}})}};
  }

  const ResultSet& set_;
  const std::vector<Result>& results_;
  const double threshold_;
  const NamedHistory history_;

  // By line, so that a line has one colour in every chart.
  std::map<std::string, size_t> colours_;
};

}  // namespace

std::string RenderDashboard(const ResultSet& set, double threshold) {
  return RenderPage("dashboard.html", Dashboard(set, threshold).View());
}

}  // namespace esmark::internal::report
