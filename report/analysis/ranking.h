// Ranks subjects, precisions or machines by speed.

#ifndef ESMARK_REPORT_ANALYSIS_RANKING_H_
#define ESMARK_REPORT_ANALYSIS_RANKING_H_

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::internal::report {

// Increase this whenever the workloads of the score change.
inline constexpr int kScoreVersion = 1;

// One subject in one run.
struct RankedSubject {
  const Result* run = nullptr;
  const SubjectRecord* subject = nullptr;
  Verdict verdict = Verdict::kIncomplete;  // From its own cases only.

  // The geometric mean of its tokens per second in throughput/M/mixed,
  // latency/M/50 and latency/M/1000, where M is the model. It is set only if
  // the subject has all three, and passed with its accuracy judged.
  std::optional<double> score;

  // One entry for each of Ranking::columns, null where it has no figure.
  std::vector<const BenchmarkRecord*> figures;
  const QualityRecord* quality = nullptr;
  // The figure that it is ranked by, as a rate. Zero if it has no rank.
  double speed = 0;
  // The largest relative error of an embedding that was timed, or NaN.
  double embedding_error = NAN;
  // Counts from 1. Zero if the subject did not pass, or lacks the figure that
  // the ranking uses.
  int rank = 0;
};

// The subjects that ran one model. It points into the results.
struct Ranking {
  std::string model;
  // The name of each benchmark that any subject has. Figures measured under
  // different conditions, such as on two FASTA files, never share a column.
  std::vector<std::string> columns;
  // "Score", or the first column if no subject has a score.
  std::string ranked_by;
  std::vector<RankedSubject>
      subjects;  // The best first, and the unranked last.
};

// Returns a ranking for each model.
std::vector<Ranking> Rank(absl::Span<const Result> results);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_RANKING_H_
