#include "report/analysis/speed.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "report/analysis/comparability.h"
#include "report/analysis/results.h"

namespace esmark::internal::report {
namespace {

std::map<std::string, Change> CompareWithPeer(const Result& result,
                                              const ChangeRule& rule) {
  std::map<std::string, Change> changes;
  for (const BenchmarkRecord* ours : BenchmarksOfFirstSubject(result)) {
    for (const BenchmarkRecord* theirs : PeersOf(result, *ours))
      changes[ours->id] = ComparePaired(*theirs, *ours, rule);
  }
  return changes;
}

std::string DescribeWork(const Settings& settings) {
  return absl::StrCat(settings.precision.name(), " on ",
                      KindOfDevice(settings.device),
                      settings.gate ? ", in a gate's short rounds" : "",
                      settings.open ? ", with accuracy not judged" : "");
}

}  // namespace

std::vector<BenchmarkRecord> FiguresLike(const Settings& settings,
                                         absl::Span<const Result> results) {
  std::vector<BenchmarkRecord> figures;
  for (const Result& result : results) {
    if (DescribeWork(result.settings) != DescribeWork(settings)) continue;
    for (const BenchmarkRecord* record : BenchmarksOfFirstSubject(result))
      figures.push_back({.id = record->id,
                         .version = record->version,
                         .subject = record->subject,
                         .unit = record->unit,
                         .better = record->better,
                         .samples = record->samples,
                         .conditions = record->conditions,
                         .load_curve = record->load_curve});
  }
  return figures;
}

absl::Status AdoptBaseline(const std::string& path, Result& run) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Result> results,
                        ReadAllResults(path));
  run.baseline = {path, FiguresLike(run.settings, results)};
  if (run.baseline.benchmarks.empty())
    return absl::InvalidArgumentError(absl::StrCat("the baseline ", path,
                                                   " has no figures of ",
                                                   DescribeWork(run.settings)));
  const auto first = std::ranges::find(
      results, DescribeWork(run.settings),
      [](const Result& each) { return DescribeWork(each.settings); });
  if (const std::vector<std::string> unlike =
          Differences(SetupOf(*first), SetupOf(run), /*only_shared=*/false);
      !unlike.empty()) {
    run.findings.push_back({"unlike-baseline", Severity::kWarning,
                            absl::StrCat("The baseline has other settings (",
                                         absl::StrJoin(unlike, "; "), ")."),
                            "They may explain a difference. The size of a "
                            "round follows the threads."});
  }
  return absl::OkStatus();
}

bool CanJudge(absl::Span<const BenchmarkRecord> baseline,
              std::string_view model,
              absl::FunctionRef<bool(const std::string& id)> run_has) {
  const auto is_tokenizer = [](const BenchmarkRecord& record) {
    return record.id.starts_with("tokenizer");
  };
  const bool only_tokenizer = std::ranges::all_of(baseline, is_tokenizer);
  return std::ranges::any_of(baseline, [&](const BenchmarkRecord& record) {
    const bool of_model =
        absl::StrContains(record.id + "/", absl::StrCat("/", model, "/"));
    return (only_tokenizer || of_model) && run_has(record.id);
  });
}

std::map<std::string, Change> CompareWithBaseline(
    absl::Span<const Result* const> results,
    absl::Span<const BenchmarkRecord> baseline, const ChangeRule& rule) {
  using Runs = std::vector<const BenchmarkRecord*>;
  std::map<std::pair<std::string, std::string>, std::pair<Runs, Runs>> sides;
  for (const BenchmarkRecord& record : baseline)
    sides[{record.id, record.Series()}].first.push_back(&record);
  for (const Result* result : results) {
    for (const BenchmarkRecord* record : BenchmarksOfFirstSubject(*result))
      sides[{record->id, record->Series()}].second.push_back(record);
  }
  std::map<std::string, Change> changes;
  for (const auto& [key, runs] : sides) {
    if (!runs.first.empty() && !runs.second.empty())
      changes[key.first] = CompareRuns(runs.first, runs.second, rule);
  }
  return changes;
}

bool JudgesSpeed(const Result& result) {
  return result.settings.gate || !result.baseline.source.empty();
}

std::vector<CaseRecord> JudgeSpeed(const Result& result) {
  if (!JudgesSpeed(result) || result.subjects.empty()) return {};
  const Settings& settings = result.settings;
  const std::string& subject = result.subjects.front().label;
  const ChangeRule rule = {
      settings.threshold,
      static_cast<int>(BenchmarksOfFirstSubject(result).size())};
  std::vector<CaseRecord> cases;
  for (const auto& [id, change] :
       settings.gate
           ? CompareWithPeer(result, rule)
           : CompareWithBaseline({&result}, result.baseline.benchmarks, rule)) {
    CaseRecord& record =
        cases.emplace_back(CaseRecord{.id = absl::StrCat(kSpeedPrefix, id),
                                      .subject = subject,
                                      .reason = Describe(change)});
    if (change.answer == Answer::kInconclusive) {
      record.required = settings.strict;
    } else {
      record.status = change.answer == Answer::kSlower ? CaseStatus::kFail
                                                       : CaseStatus::kPass;
      record.checks = {{"slowdown", 1 / change.ratio - 1, change.threshold}};
    }
  }
  if (cases.empty())
    cases.push_back({.id = absl::StrCat(kSpeedPrefix, "any"),
                     .subject = subject,
                     .reason = "no figure could be compared"});
  return cases;
}

}  // namespace esmark::internal::report
