#include "report/pages/alerts.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "report/analysis/results.h"
#include "report/analysis/slowdowns.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

// These ages count back from the newest run. A job that has not run for this
// long may have been retired.
constexpr absl::Duration kMaxIdleTime = absl::Hours(30 * 24);
// An older slowdown is taken to have been accepted.
constexpr absl::Duration kMaxSlowdownAge = absl::Hours(90 * 24);

struct Alert {
  Severity severity;
  // The ratio of speeds for a slowdown, and otherwise 0. Alerts are sorted by
  // it.
  double ratio;
  std::string what;
  std::string details;
};

size_t FirstRunWithin(absl::Span<const Result> results, absl::Duration age) {
  return std::ranges::lower_bound(results, StartOf(results.back()) - age, {},
                                  StartOf) -
         results.begin();
}

void AddFailedJobs(const NamedHistory& history, std::vector<Alert>& alerts) {
  const absl::Span<const Result> results = history.results();
  const size_t first_recent = FirstRunWithin(results, kMaxIdleTime);
  // When a hosted runner's hardware changes, its runs count as another job. So
  // also find each job's last run on any hardware.
  const auto without_hardware = [&](const NamedHistory::Job& job, size_t run) {
    return NamedHistory::Job(LineOf(results[run], /*with_hardware=*/false),
                             job.second);
  };
  std::map<NamedHistory::Job, size_t> last_on_any_hardware;
  for (const auto& [job, runs] : history.runs_by_job()) {
    size_t& last = last_on_any_hardware[without_hardware(job, runs.back())];
    last = std::max(last, runs.back());
  }

  for (const auto& [job, runs] : history.runs_by_job()) {
    const Result& last = results[runs.back()];
    if (last.verdict == Verdict::kPass) continue;
    size_t since = runs.size() - 1;
    while (since > 0 && results[runs[since - 1]].verdict != Verdict::kPass)
      --since;
    const bool fails = last.verdict == Verdict::kFail;
    const bool only_peers_fail =
        fails && last.subjects.size() > 1 &&
        std::ranges::none_of(last.cases, [&](const CaseRecord& record) {
          return record.failed() && IsFirstSubject(last, record.subject);
        });
    const size_t latest =
        last_on_any_hardware.at(without_hardware(job, runs.back()));
    std::string remark;
    if (runs.back() < first_recent) {
      remark = absl::StrCat(" It has not run since ",
                            last.started.substr(0, 10), ".");
    } else if (results[latest].verdict == Verdict::kPass) {
      remark = " A later run passed on other hardware.";
    }
    alerts.push_back(
        {fails && remark.empty() ? Severity::kError : Severity::kWarning, 0,
         absl::StrCat(only_peers_fail ? "A peer of " : "",
                      history.ShortName(runs.back()),
                      fails ? " fails " : " is incomplete in ", job.second),
         absl::StrCat("It began at ", LabelOfRun(results[runs[since]]),
                      ". Cases: ", DescribeProblems(last), ".", remark)});
  }
}

// A series leaves out a figure of zero, such as a peak load that no rate meets.
void AddZeroFigures(const NamedHistory& history, std::vector<Alert>& alerts) {
  const size_t first_recent = FirstRunWithin(history.results(), kMaxIdleTime);
  for (const auto& [job, runs] : history.runs_by_job()) {
    if (runs.back() < first_recent) continue;
    const Result& last = history.results()[runs.back()];
    for (const BenchmarkRecord* record : BenchmarksOfFirstSubject(last)) {
      if (Median(Values(*record)) == 0)
        alerts.push_back({Severity::kError, 0, record->Series() + " is zero",
                          absl::StrCat(history.ShortName(runs.back()), ", at ",
                                       LabelOfRun(last), ".")});
    }
  }
}

void AddSlowdowns(const NamedHistory& history, double threshold,
                  std::vector<Alert>& alerts) {
  const size_t first_recent = FirstRunWithin(history.results(), kMaxIdleTime);
  const size_t oldest_run = FirstRunWithin(history.results(), kMaxSlowdownAge);
  for (const auto& [name, series] : history.series()) {
    for (const auto& [label, line] : series.lines) {
      if (series.kind == Series::Kind::kError ||
          line.points.back().run < first_recent)
        continue;
      for (const auto& [kind, before, after, ratio] :
           PresentSlowdowns(series, line, oldest_run, threshold)) {
        const bool is_sudden = kind == Slowdown::Kind::kSudden;
        alerts.push_back(
            {is_sudden ? Severity::kWarning : Severity::kError, ratio,
             absl::StrCat(name, " is ", DescribeRatio(ratio)),
             absl::StrCat(
                 history.ShortName(series, line),
                 kind == Slowdown::Kind::kGradual ? ", gradually over "
                                                  : ", since ",
                 history.Between(before, after), ".",
                 is_sudden ? " Too few runs show it to make it a change point."
                           : "",
                 line.points.back().disturbed
                     ? " The machine was disturbed in the latest run."
                     : "")});
      }
    }
  }
}

}  // namespace

Json AlertsView(const NamedHistory& history,
                absl::Span<const std::string> unreadable, double threshold) {
  std::vector<Alert> alerts;
  AddFailedJobs(history, alerts);
  AddZeroFigures(history, alerts);
  AddSlowdowns(history, threshold, alerts);
  for (const std::string& file : unreadable)
    alerts.push_back({Severity::kWarning, 0, "A result is left out", file});
  std::ranges::stable_sort(alerts, {}, [](const Alert& alert) {
    return std::pair(alert.severity != Severity::kError, alert.ratio);
  });
  Json view = Json::array();
  for (const Alert& alert : alerts)
    view.push_back({{"severity", Name(alert.severity)},
                    {"what", alert.what},
                    {"details", alert.details}});
  return view;
}

}  // namespace esmark::internal::report
