// Decides whether a benchmark's speed has changed by enough to matter, and by
// more than noise.

#ifndef ESMARK_REPORT_ANALYSIS_CHANGE_H_
#define ESMARK_REPORT_ANALYSIS_CHANGE_H_

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::internal::report {

inline constexpr double kDefaultThreshold = 0.05;

// A peak load is a single sample, so it has no confidence interval. Repeated
// measurements agree to within this share.
inline constexpr double kThresholdOfPeakLoad = 0.2;

struct ChangeRule {
  double threshold = kDefaultThreshold;  // As a share of the shorter time.
  // The number of comparisons that share one 5% chance of a false alarm.
  int comparisons = 1;
};

// kSlower and kFaster require a ratio beyond the threshold, and a confidence
// interval that excludes 1. kSame requires the whole interval to lie within the
// threshold.
enum class Answer { kSame, kSlower, kFaster, kInconclusive };
std::string_view Name(Answer answer);

struct Change {
  Answer answer = Answer::kInconclusive;
  // The new speed divided by the base speed, and its confidence interval. With
  // too few samples, the interval is from zero to infinity.
  double ratio = NAN;
  double low = 0;
  double high = INFINITY;
  double threshold = 0;  // The threshold that was applied.
};

// Returns text such as "slower, 0.910x (0.890 to 0.930)".
std::string Describe(const Change& change);

// Returns the logarithms of a record's speeds, so that higher is better
// whatever its unit. Samples that are not positive and finite are left out.
std::vector<double> LogSpeeds(const BenchmarkRecord& record);

// Compares separate runs, given one record for each. A run counts as one
// observation however many rounds it has, because drift affects all its rounds
// alike. Until there are enough runs to estimate the drift between them, it is
// assumed to be as large as the spread of their rounds.
Change CompareRuns(absl::Span<const BenchmarkRecord* const> base,
                   absl::Span<const BenchmarkRecord* const> fresh,
                   const ChangeRule& rule);

// Compares two records whose rounds were interleaved. A pair of processes
// counts as one observation. The interval is corrected for sequential testing,
// so this may be called again after each pair.
Change ComparePaired(const BenchmarkRecord& base, const BenchmarkRecord& fresh,
                     const ChangeRule& rule);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_CHANGE_H_
