// Finds what got worse from one result to another. Either side may consist of
// several runs of one build.

#ifndef ESMARK_REPORT_ANALYSIS_COMPARISON_H_
#define ESMARK_REPORT_ANALYSIS_COMPARISON_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "report/analysis/change.h"
#include "result/result.h"

namespace esmark::internal::report {

struct ComparisonOptions {
  double threshold = kDefaultThreshold;
  bool allow_unlike = false;  // Whether hardware or settings may differ.
  // Whether an inconclusive benchmark makes the verdict incomplete.
  bool strict = false;
};

struct Comparison {
  struct Benchmark {
    std::string id;
    std::string unit;
    double base = 0;  // Medians over the runs.
    double fresh = 0;
    Change change;
    std::string note;
  };
  struct GrownError {
    std::string id;
    Check base;
    Check fresh;
  };

  Verdict verdict = Verdict::kIncomplete;
  std::vector<Benchmark> benchmarks;
  int cases_still_passing = 0;
  // An entry in either of these two lists fails the comparison.
  std::vector<std::string> stopped_passing;  // Each with its reason.
  std::vector<std::string> vanished;
  // The remaining fields are informational, and do not affect the verdict.
  // `failing` has the cases that fail now, and did not pass in the base.
  std::vector<std::string> failing;
  std::vector<std::string> added;
  std::vector<GrownError> grown_errors;
  std::vector<std::string> unlike;
  std::vector<std::string> other_software;
  bool mixes_commits = false;  // Whether one side has several commits.
};

// Compares `fresh` with `base`, neither of which may be empty. Returns
// InvalidArgument if their hardware or settings differ, unless
// `options.allow_unlike` is set.
absl::StatusOr<Comparison> CompareResults(absl::Span<const Result> base,
                                          absl::Span<const Result> fresh,
                                          const ComparisonOptions& options);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_COMPARISON_H_
