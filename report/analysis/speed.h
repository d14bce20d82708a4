// Speed as a part of a verdict.

#ifndef ESMARK_REPORT_ANALYSIS_SPEED_H_
#define ESMARK_REPORT_ANALYSIS_SPEED_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "report/analysis/change.h"
#include "result/result.h"

namespace esmark::report {

// The figures of those `results` that have the precision and the kind of device
// of `settings`. Their machine may differ.
std::vector<BenchmarkRecord> FiguresLike(const Settings& settings,
                                         absl::Span<const Result> results);

// Gives `run` such figures from the results at `path`, and a finding if their
// settings differ. Having none is InvalidArgument.
absl::Status AdoptBaseline(const std::string& path, Result& run);

// Whether a run shares a benchmark of its `model` with `baseline`. The
// tokenizer belongs to no model, and counts only if the baseline has no more.
bool CanJudge(absl::Span<const BenchmarkRecord> baseline,
              std::string_view model,
              absl::FunctionRef<bool(const std::string& id)> run_has);

// Each benchmark of `results`, which are like runs, that `baseline` has too, by
// id.
std::map<std::string, Change> CompareWithBaseline(
    absl::Span<const Result* const> results,
    absl::Span<const BenchmarkRecord> baseline, const ChangeRule& rule);

// Returns a case for each benchmark that the gate or the baseline of `result`
// bears on. Slower is a failure, and inconclusive a skip.
std::vector<CaseRecord> JudgeSpeed(const Result& result);

bool JudgesSpeed(const Result& result);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_ANALYSIS_SPEED_H_
