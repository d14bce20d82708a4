#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text/csv.h"
#include "base/text/printable.h"
#include "report/analysis/history.h"
#include "report/analysis/results.h"
#include "report/exports/exports.h"
#include "report/exports/figures.h"
#include "report/text/scope.h"

namespace esmark::internal::report {
namespace {

struct CsvRun {
  const Result* result;
  std::map<std::string, double> medians;  // By column.
};

CsvRun CsvRunOf(const Result& result) {
  CsvRun run = {&result};
  for (const Figure& figure : FiguresOf(result))
    run.medians[figure.name] = figure.estimate.median;
  return run;
}

// `blank` stands for a label that has no text.
std::string WriteRuns(absl::Span<const CsvRun> runs,
                      const std::set<std::string>& columns,
                      std::string_view blank) {
  std::string text =
      "time,commit,testbed,host,fingerprint,subject,precision,device,verdict";
  const auto add_labels = [&](const std::vector<std::string>& labels) {
    for (const std::string& label : labels)
      absl::StrAppend(&text, ",",
                      CsvName(Printable(label.empty() ? blank : label)));
  };
  add_labels({columns.begin(), columns.end()});
  // These come last so that the other columns keep their released places.
  absl::StrAppend(&text, ",outcome,scope,caveats\n");
  for (const auto& [result, medians] : runs) {
    const Settings& settings = result->settings;
    text += absl::FormatTime("%Y-%m-%d %H:%M:%S %z", StartOf(*result),
                             absl::UTCTimeZone());
    const std::string subject = absl::StrCat(
        result->subjects.empty() ? "" : result->subjects.front().label,
        settings.random_weights ? " with random weights" : "",
        settings.open ? " with accuracy not judged" : "");
    add_labels({CommitOf(*result), result->testbed, result->machine.host,
                result->machine.fingerprint, subject, settings.precision.name(),
                settings.device, std::string(Name(result->verdict))});
    for (const std::string& column : columns)
      absl::StrAppend(
          &text, ",",
          medians.contains(column) ? absl::StrCat(medians.at(column)) : "");
    add_labels({std::string(Name(OutcomeOf(*result))), DescribeScope(*result),
                absl::StrJoin(Caveats(*result), " ")});
    text += "\n";
  }
  return text;
}

// One id can have several columns: for its versions, conditions and peers.
std::set<std::string> NewestColumns(absl::Span<const Result> results) {
  std::map<std::string, const Result*> newest;
  std::set<std::string> columns;
  for (auto result = results.rbegin(); result != results.rend(); ++result) {
    for (const Figure& figure : FiguresOf(*result)) {
      if (newest.try_emplace(figure.record->id, &*result).first->second ==
          &*result)
        columns.insert(figure.name);
    }
  }
  return columns;
}

// Returns advice to select the benchmark that most runs have.
std::string AdviseFilter(absl::Span<const Result> results) {
  std::map<std::string, int> counts;
  for (const Result& result : results) {
    for (const Figure& figure : FiguresOf(result)) ++counts[figure.record->id];
  }
  const auto commonest = std::ranges::max_element(
      counts, {}, [](const auto& count) { return count.second; });
  return "Select fewer with --filter, such as " + commonest->first;
}

}  // namespace

std::string RenderCsv(absl::Span<const Result> results) {
  std::vector<CsvRun> runs;
  std::set<std::string> columns;
  for (const Result& result : results) {
    for (const auto& [column, median] :
         runs.emplace_back(CsvRunOf(result)).medians)
      columns.insert(column);
  }
  return WriteRuns(runs, columns, "");
}

absl::StatusOr<std::string> RenderOtava(absl::Span<const Result> results,
                                        std::vector<std::string>& notices) {
  const std::set<std::string> columns = NewestColumns(results);
  if (columns.empty())
    return absl::InvalidArgumentError("no run has a figure to export");
  std::vector<CsvRun> runs;
  std::set<std::string> lines;
  for (const Result& result : results) {
    CsvRun run = CsvRunOf(result);
    if (!std::ranges::all_of(columns, [&](const std::string& column) {
          return run.medians.contains(column);
        }))
      continue;
    runs.push_back(std::move(run));
    lines.insert(LineOf(result));
  }
  if (runs.empty())
    return absl::InvalidArgumentError(absl::StrCat(
        "no run has all ", columns.size(),
        " benchmarks, and Otava takes no empty cell. ", AdviseFilter(results)));
  if (runs.size() < results.size())
    notices.push_back(
        absl::StrCat("left out ", results.size() - runs.size(), " of ",
                     results.size(), " runs, which lack a selected benchmark",
                     columns.size() > 1 ? ". " + AdviseFilter(results) : ""));
  if (lines.size() > 1)
    notices.push_back(absl::StrCat(
        "the runs have ", lines.size(),
        " combinations of subject, hardware and settings, which Otava will "
        "take for one series. Give it the results of only one"));
  return WriteRuns(runs, columns, "none");
}

}  // namespace esmark::internal::report
