// Whether one figure differs from another, by enough to matter and by more than
// noise.

#ifndef ESMARK_REPORT_ANALYSIS_CHANGE_H_
#define ESMARK_REPORT_ANALYSIS_CHANGE_H_

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::report {

inline constexpr double kDefaultThreshold = 0.05;

// A peak load is one sample, so it has no interval. It repeats within this.
inline constexpr double kThresholdOfPeakLoad = 0.2;

struct ChangeRule {
  double threshold = kDefaultThreshold;  // As a share of the shorter time.
  int comparisons = 1;  // That share one 5% chance of a false alarm.
};

// Slower and faster need a ratio beyond the threshold, and an interval
// without 1. The same needs an interval within the threshold.
enum class Answer { kSame, kSlower, kFaster, kInconclusive };
std::string_view Name(Answer answer);

struct Change {
  Answer answer = Answer::kInconclusive;
  // How many times as fast the new is. With too few samples, the interval is
  // from zero to infinity.
  double ratio = NAN;
  double low = 0;
  double high = INFINITY;
  double threshold = 0;  // That it was decided by.
};

// Such as "slower, 0.91x (0.89 to 0.93)".
std::string Describe(const Change& change);

// The logarithms of a record's speeds, so that more is better whatever its
// unit. Samples that are no positive number are left out.
std::vector<double> LogSpeeds(const BenchmarkRecord& record);

// From separate runs: a record for each. A run counts as one observation,
// however many rounds it has, since its rounds share the machine's mood. Until
// there are runs enough to show it, the drift between runs is taken to be as
// wide as the spread of their rounds.
Change CompareRuns(absl::Span<const BenchmarkRecord* const> base,
                   absl::Span<const BenchmarkRecord* const> fresh,
                   const ChangeRule& rule);

// From interleaved rounds. A pair of processes counts as one observation. The
// interval allows for asking again after each pair.
Change ComparePaired(const BenchmarkRecord& base, const BenchmarkRecord& fresh,
                     const ChangeRule& rule);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_ANALYSIS_CHANGE_H_
