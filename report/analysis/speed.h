// Judges speed against a baseline or a gate's peer, as part of a verdict.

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

namespace esmark::internal::report {

// Returns the benchmarks of those `results` that have the same precision and
// kind of device as `settings`. They may come from other machines.
std::vector<BenchmarkRecord> FiguresLike(const Settings& settings,
                                         absl::Span<const Result> results);

// Sets the baseline of `run` to the FiguresLike() of the results at `path`, and
// adds a finding if their settings differ. Returns InvalidArgument if there are
// no such figures.
absl::Status AdoptBaseline(const std::string& path, Result& run);

// Returns whether a run and `baseline` share a benchmark of `model`. The
// tokenizer benchmark belongs to no model, and counts only if the baseline has
// nothing else.
bool CanJudge(absl::Span<const BenchmarkRecord> baseline,
              std::string_view model,
              absl::FunctionRef<bool(const std::string& id)> run_has);

// Compares each benchmark that both `results` and `baseline` have, and returns
// the changes by id. `results` must be runs of the same configuration.
std::map<std::string, Change> CompareWithBaseline(
    absl::Span<const Result* const> results,
    absl::Span<const BenchmarkRecord> baseline, const ChangeRule& rule);

// Returns a case for each benchmark of `result` that can be compared with its
// gate's peer or its baseline. A slower benchmark fails, and an inconclusive
// one is skipped.
std::vector<CaseRecord> JudgeSpeed(const Result& result);

bool JudgesSpeed(const Result& result);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_SPEED_H_
