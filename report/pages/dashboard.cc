#include "report/pages/dashboard.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "base/text/json.h"
#include "report/analysis/history.h"
#include "report/analysis/slowdowns.h"
#include "report/pages/case_tables.h"
#include "report/pages/page.h"
#include "report/text/phrases.h"
#include "report/text/scope.h"
#include "report/text/table.h"

namespace esmark::report {
namespace {

// A line that has been silent for so long is taken to be retired.
constexpr absl::Duration kRetiredAfter = absl::Hours(30 * 24);

// Names a run by its commit, or else by its time.
std::string LabelOfRun(const Result& result) {
  const std::string& commit = CommitOf(result);
  if (commit.size() == 40 &&
      commit.find_first_not_of("0123456789abcdef") == commit.npos)
    return commit.substr(0, 12);
  return commit.empty() ? result.started : commit;
}

std::string DescribeProblems(const Result& result) {
  std::vector<std::string> ids;
  for (const CaseRecord& record : result.cases) {
    if (record.failed() || record.missed()) ids.push_back(record.id);
  }
  return FirstFew(ids);
}

std::string DescribeRatio(double ratio) {
  return absl::StrFormat("%.2fx %s", std::max(ratio, 1 / ratio),
                         ratio < 1 ? "slower" : "faster");
}

class Dashboard {
 public:
  Dashboard(const ResultSet& set, double threshold)
      : set_(set),
        results_(set.results),
        threshold_(threshold),
        history_(MakeHistory(results_, threshold)) {
    for (size_t run = 0; run < results_.size(); ++run) {
      for (const std::string& part : PartsOfLine(results_[run]))
        ++runs_with_part_[part];
      // A filtered pass must not hide the failure of a whole run.
      runs_by_job_[{LineOf(results_[run]), DescribeScope(results_[run])}]
          .push_back(run);
    }
  }

  Json View() {
    Json view = {{"title", absl::StrCat("esmark: ", results_.size(), " runs")},
                 {"run_count", Counted(results_.size(), "run")},
                 {"first", results_.front().started.substr(0, 10)},
                 {"last", results_.back().started.substr(0, 10)},
                 {"common", CommonParts()},
                 {"threshold", absl::StrFormat("%g", 100 * threshold_)},
                 {"alerts", Alerts()},
                 {"jobs", Jobs()},
                 {"changes", TableView(ChangePoints())},
                 {"runs", DumpJson(Runs())}};
    constexpr std::array kKinds = {"speed", "ratio", "error"};
    for (const char* kind : kKinds) view[kind] = Json::array();
    for (const auto& [name, series] : history_) {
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
  // Returns the name of a run's line, without the parts that all runs share.
  std::string ShortName(size_t run, bool with_hardware = true) const {
    std::vector<std::string> parts = PartsOfLine(results_[run], with_hardware);
    const auto common = std::ranges::remove_if(
        parts.begin() + 1, parts.end(), [&](const std::string& part) {
          return runs_with_part_.at(part) == results_.size();
        });
    return absl::StrJoin(parts.begin(), common.begin(), ", ");
  }

  std::string ShortName(const Series& series, const Line& line) const {
    return ShortName(line.points.back().run,
                     series.kind != Series::Kind::kRatio);
  }

  std::string CommonParts() const {
    std::vector<std::string> parts = PartsOfLine(results_.front());
    std::erase_if(parts, [&](const std::string& part) {
      return runs_with_part_.at(part) != results_.size();
    });
    return absl::StrJoin(parts, ", ");
  }

  bool IsRecent(size_t run) const {
    return StartOf(results_.back()) - StartOf(results_[run]) < kRetiredAfter;
  }

  std::string Between(size_t before, size_t after) const {
    return absl::StrCat(LabelOfRun(results_[before]), "..",
                        LabelOfRun(results_[after]));
  }

  // Returns what needs attention now: failures, then lasting and sudden
  // slowdowns by their size, then what did not run.
  Json Alerts() const {
    std::multimap<double, Json> alerts;
    const auto add = [&](double order, bool is_error, const std::string& what,
                         const std::string& details) {
      alerts.emplace(order, Json{{"severity", is_error ? "error" : "warning"},
                                 {"what", what},
                                 {"details", details}});
    };
    for (const auto& [job, runs] : runs_by_job_) {
      const Result& last = results_[runs.back()];
      if (last.verdict == Verdict::kPass || !IsRecent(runs.back())) continue;
      auto since = runs.rbegin();
      while (since + 1 != runs.rend() &&
             results_[since[1]].verdict != Verdict::kPass)
        ++since;
      const bool fails = last.verdict == Verdict::kFail;
      add(fails ? 0 : 2, fails,
          absl::StrCat(ShortName(runs.back()),
                       fails ? " fails " : " is incomplete in ", job.second),
          absl::StrCat("It has not passed since ", LabelOfRun(results_[*since]),
                       ". ", DescribeProblems(last)));
    }
    for (const auto& [name, series] : history_) {
      if (series.kind == Series::Kind::kError) continue;
      for (const auto& [label, line] : series.lines) {
        const std::optional<Slowdown> drop =
            PresentSlowdown(series, line, threshold_);
        if (!drop || !IsRecent(line.points.back().run)) continue;
        add(drop->ratio + (drop->is_confirmed ? 0 : 1), drop->is_confirmed,
            absl::StrCat(name, " is ", DescribeRatio(drop->ratio)),
            absl::StrCat(
                ShortName(series, line), ", since ",
                Between(drop->before, drop->after), ".",
                drop->is_confirmed
                    ? ""
                    : " Too few runs show it to make it a change point.",
                line.points.back().disturbed
                    ? " The machine was disturbed in the latest run."
                    : ""));
      }
    }
    for (const std::string& file : set_.unreadable)
      add(3, false, "A result is left out", file);
    Json list = Json::array();
    for (auto& [order, alert] : alerts) list.push_back(std::move(alert));
    return list;
  }

  Json Jobs() const {
    Json jobs = Json::array();
    for (const auto& [job, runs] : runs_by_job_) {
      const Result& last = results_[runs.back()];
      std::map<Outcome, size_t> counts;
      for (const size_t run : runs) ++counts[OutcomeOf(results_[run])];
      const auto format = [](std::string* out, const auto& count) {
        absl::StrAppend(out, Name(count.first), ": ", count.second);
      };
      jobs.push_back({{"name", ShortName(runs.back())},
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
    for (const auto& [name, series] : history_) {
      for (const auto& [label, line] : series.lines) {
        for (const auto& [first, ratio] : line.shifts) {
          const size_t after = line.points[first].run;
          newest_first.insert({after,
                               {DescribeRatio(ratio),
                                Between(line.points[first - 1].run, after),
                                name, ShortName(series, line)}});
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
      const std::string short_name = ShortName(series, line);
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
  const std::map<std::string, Series> history_;
  std::map<std::string, size_t> runs_with_part_;
  // A job is a line and a scope.
  std::map<std::pair<std::string, std::string>, std::vector<size_t>>
      runs_by_job_;
  // By line, so that a line has one colour in every chart.
  std::map<std::string, size_t> colours_;
};

}  // namespace

std::string RenderDashboard(const ResultSet& set, double threshold) {
  return RenderPage("dashboard.html", Dashboard(set, threshold).View());
}

}  // namespace esmark::report
