#include "report/analysis/comparison.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "report/analysis/comparability.h"
#include "report/analysis/speed.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

constexpr double kNotableGrowth = 1.5;
constexpr double kNotableShareOfLimit = 0.01;

template <typename Record>
using ById = std::map<std::string, std::vector<const Record*>>;

ById<BenchmarkRecord> BenchmarksOf(absl::Span<const Result> results) {
  ById<BenchmarkRecord> benchmarks;
  for (const Result& result : results) {
    for (const BenchmarkRecord* record : BenchmarksOfFirstSubject(result))
      benchmarks[record->id].push_back(record);
  }
  return benchmarks;
}

ById<CaseRecord> CasesOf(absl::Span<const Result> results) {
  ById<CaseRecord> cases;
  for (const Result& result : results) {
    for (const CaseRecord& record : result.cases) {
      // Speed cases are left out: they are comparisons with some other run.
      if (IsFirstSubject(result, record.subject) &&
          !record.id.starts_with(kSpeedPrefix))
        cases[record.id].push_back(&record);
    }
  }
  return cases;
}

double MedianOfRuns(const std::vector<const BenchmarkRecord*>& runs) {
  std::vector<double> medians;
  medians.reserve(runs.size());
  for (const BenchmarkRecord* run : runs)
    medians.push_back(Median(Values(*run)));
  return Median(std::move(medians));
}

void AddDifferences(const Result& first, const Result& other,
                    Comparison& comparison) {
  const auto add = [](const std::vector<std::string>& differences,
                      std::vector<std::string>& all) {
    for (const std::string& each : differences) {
      if (!absl::c_linear_search(all, each)) all.push_back(each);
    }
  };
  // Results from earlier releases have fewer hardware fields.
  add(Differences(HardwareOf(first), HardwareOf(other), /*only_shared=*/true),
      comparison.unlike);
  add(Differences(SetupOf(first), SetupOf(other), /*only_shared=*/false),
      comparison.unlike);
  add(Differences(SoftwareOf(first), SoftwareOf(other), /*only_shared=*/false),
      comparison.other_software);
}

void CompareBenchmarks(const ById<BenchmarkRecord>& base,
                       ById<BenchmarkRecord> fresh, double threshold,
                       Comparison& comparison) {
  const ChangeRule rule = {threshold, static_cast<int>(base.size())};
  for (auto [id, before] : base) {
    auto found = fresh.extract(id);
    if (!found || (!(MedianOfRuns(found.mapped()) > 0) &&
                   found.mapped().back()->load_curve.empty())) {
      comparison.vanished.push_back(id);
      continue;
    }
    std::vector<const BenchmarkRecord*>& after = found.mapped();
    const BenchmarkRecord& newest = *after.back();
    const auto is_other = [&](const BenchmarkRecord* run) {
      return run->Series() != newest.Series() || run->unit != newest.unit;
    };
    const std::string earlier = before.back()->conditions;
    std::erase_if(before, is_other);
    std::erase_if(after, is_other);
    Comparison::Benchmark& row =
        comparison.benchmarks.emplace_back(Comparison::Benchmark{
            id, newest.unit, MedianOfRuns(before), MedianOfRuns(after),
            CompareRuns(before, after, rule)});
    if (before.empty()) {
      row.note = earlier == newest.conditions
                     ? "the workload has changed"
                     : "the proteins or the latency bound differ";
    }
    after.insert(after.end(), before.begin(), before.end());
    for (const BenchmarkRecord* run : after) {
      if (row.note.empty() && !run->spoiled_by.empty())
        row.note = "a run was disturbed by " + run->spoiled_by.front();
    }
  }
  for (const auto& [id, runs] : fresh) comparison.added.push_back(id);
}

// Returns whether a case has new inputs in every run, so that its errors cannot
// be compared between runs.
bool HasFreshInputs(std::string_view id) {
  return id.starts_with(kAuditPrefix) || id.starts_with("fresh/") ||
         id.starts_with("soak/");
}

void CompareErrors(const CaseRecord& base, const CaseRecord& fresh,
                   Comparison& comparison) {
  std::optional<Comparison::GrownError> worst;
  for (const Check& after : fresh.checks) {
    const auto before =
        std::ranges::find(base.checks, after.metric, &Check::metric);
    if (before == base.checks.end() ||
        !(after.value > kNotableGrowth * before->value &&
          after.value > kNotableShareOfLimit * after.limit))
      continue;
    if (!worst || ShareOfLimit(after) > ShareOfLimit(worst->fresh))
      worst = {fresh.id, *before, after};
  }
  if (worst) comparison.grown_errors.push_back(*worst);
}

void CompareCases(const ById<CaseRecord>& base, const ById<CaseRecord>& fresh,
                  Comparison& comparison) {
  const auto passed = [](const CaseRecord* record) {
    return record->status == CaseStatus::kPass;
  };
  for (const auto& [id, after] : fresh) {
    const bool did_pass =
        base.contains(id) && std::ranges::all_of(base.at(id), passed);
    if (!did_pass && after.back()->failed())
      comparison.failing.push_back(
          absl::StrCat(id, ": ", after.back()->reason));
  }
  for (const auto& [id, before] : base) {
    const auto after = fresh.find(id);
    if (after != fresh.end() && !HasFreshInputs(id))
      CompareErrors(*before.back(), *after->second.back(), comparison);
    if (!std::ranges::all_of(before, passed)) continue;
    if (after == fresh.end()) {
      comparison.stopped_passing.push_back(id + ": it was not run");
    } else if (const auto bad = std::ranges::find_if_not(after->second, passed);
               bad != after->second.end()) {
      comparison.stopped_passing.push_back(
          absl::StrCat(id, ": ", Name((*bad)->status),
                       (*bad)->reason.empty() ? "" : ", ", (*bad)->reason));
    } else {
      ++comparison.cases_still_passing;
    }
  }
}

Verdict Judge(const Comparison& comparison, bool strict) {
  const auto any = [&](Answer answer) {
    return std::ranges::any_of(comparison.benchmarks,
                               [&](const Comparison::Benchmark& row) {
                                 return row.change.answer == answer;
                               });
  };
  if (any(Answer::kSlower) || !comparison.stopped_passing.empty() ||
      !comparison.vanished.empty())
    return Verdict::kFail;
  const bool compared_nothing =
      comparison.benchmarks.empty()
          ? comparison.cases_still_passing == 0
          : std::ranges::all_of(comparison.benchmarks,
                                [](const Comparison::Benchmark& row) {
                                  return std::isnan(row.change.ratio);
                                });
  return compared_nothing || (strict && any(Answer::kInconclusive))
             ? Verdict::kIncomplete
             : Verdict::kPass;
}

}  // namespace

absl::StatusOr<Comparison> CompareResults(absl::Span<const Result> base,
                                          absl::Span<const Result> fresh,
                                          const ComparisonOptions& options) {
  Comparison comparison;
  for (const auto side : {base, fresh}) {
    for (const Result& result : side) {
      AddDifferences(base.front(), result, comparison);
      comparison.mixes_commits |= result.commit != side.front().commit;
    }
  }
  if (!comparison.unlike.empty() && !options.allow_unlike) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the hardware or the settings differ (",
        absl::StrJoin(absl::MakeSpan(comparison.unlike).subspan(0, 8), "; "),
        "). --allow-unlike compares them all the same"));
  }
  CompareBenchmarks(BenchmarksOf(base), BenchmarksOf(fresh), options.threshold,
                    comparison);
  CompareCases(CasesOf(base), CasesOf(fresh), comparison);
  comparison.verdict = Judge(comparison, options.strict);
  return comparison;
}

}  // namespace esmark::internal::report
