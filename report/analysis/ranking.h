// Subjects, precisions or machines side by side.

#ifndef ESMARK_REPORT_ANALYSIS_RANKING_H_
#define ESMARK_REPORT_ANALYSIS_RANKING_H_

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::report {

// Rises whenever the workloads of the score change.
inline constexpr int kScoreVersion = 1;

// One subject in one run.
struct RankedSubject {
  const Result* run = nullptr;
  const SubjectRecord* subject = nullptr;
  Verdict verdict = Verdict::kIncomplete;  // Of its own cases alone.

  // The geometric mean of its tokens a second in throughput/M/mixed,
  // latency/M/50 and latency/M/1000. It needs all three, and a pass in which
  // accuracy was judged.
  std::optional<double> score;

  // One for each of Ranking::columns, or null.
  std::vector<const BenchmarkRecord*> figures;
  const QualityRecord* quality = nullptr;
  // The figure that it is ranked by, as a rate. Zero if it has no rank.
  double speed = 0;
  // The largest relative error of an embedding that was timed, or NaN.
  double embedding_error = NAN;
  int rank = 0;  // From 1. Zero if it did not pass, or lacks what is ranked by.
};

// The subjects that ran one model. It points into the results.
struct Ranking {
  std::string model;
  // The name of each benchmark that any subject has. Figures under different
  // conditions, such as on two files, never share one.
  std::vector<std::string> columns;
  std::string ranked_by;  // "Score", or if none has that, the first column.
  std::vector<RankedSubject>
      subjects;  // The best first, and the unranked last.
};

// Returns a ranking for each model.
std::vector<Ranking> Rank(absl::Span<const Result> results);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_ANALYSIS_RANKING_H_
