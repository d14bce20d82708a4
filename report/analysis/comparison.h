// What got worse from one result to another. Either side may be several runs of
// one build.

#ifndef ESMARK_REPORT_ANALYSIS_COMPARISON_H_
#define ESMARK_REPORT_ANALYSIS_COMPARISON_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "report/analysis/change.h"
#include "result/result.h"

namespace esmark::report {

struct ComparisonOptions {
  double threshold = kDefaultThreshold;
  bool allow_unlike = false;  // Hardware or settings.
  bool strict = false;        // Whether anything inconclusive is incomplete.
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
  // Both fail the comparison.
  std::vector<std::string> stopped_passing;  // Each with its reason.
  std::vector<std::string> vanished;
  // These are only shown.
  std::vector<std::string>
      failing;  // In the new, without having passed in the base.
  std::vector<std::string> added;
  std::vector<GrownError> grown_errors;
  std::vector<std::string> unlike;
  std::vector<std::string> other_software;
  bool mixes_commits = false;  // Within one side.
};

// Neither side may be empty. Unlike hardware or settings are InvalidArgument,
// unless they are allowed.
absl::StatusOr<Comparison> CompareResults(absl::Span<const Result> base,
                                          absl::Span<const Result> fresh,
                                          const ComparisonOptions& options);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_ANALYSIS_COMPARISON_H_
