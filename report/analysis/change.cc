#include "report/analysis/change.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

constexpr double kFalseAlarms = 0.05;
// No machine drifts by less than this from one run to the next.
constexpr double kLeastDrift = 0.01;
// The drift that is guessed from the rounds is pooled with the variance between
// runs, with a weight of this many degrees of freedom.
constexpr double kWeightOfGuess = 2;
// Pocock's correction for twenty interim tests. It divides the false-alarm
// rate.
constexpr double kCostOfLooking = 7;
// Fewer pairs could agree by chance.
constexpr size_t kLeastPairs = 5;
// One in this many values is trimmed from each end. Rounds are trimmed more,
// because stalls hit single rounds more often than whole processes.
constexpr int kTrimOfRounds = 4;
constexpr int kTrimOfRuns = 6;

// Computes the pooled variance of several groups about their own means.
struct Scatter {
  void Add(const std::vector<double>& values) {
    const double mean = Mean(values);
    for (const double value : values)
      squares += (value - mean) * (value - mean);
    freedom += static_cast<double>(values.size()) - 1;
  }
  double variance() const { return squares / freedom; }

  double squares = 0;
  double freedom = 0;
};

// Drops the value farthest from the median, if there are at least five. Timings
// have heavy tails, and one stall must not decide how noisy a run was.
std::vector<double> WithoutFarthest(std::vector<double> values) {
  if (values.size() < 5) return values;
  const double median = Median(values);
  values.erase(std::ranges::max_element(
      values, {}, [&](double value) { return std::abs(value - median); }));
  return values;
}

// A trimmed mean, with its standard error by Yuen's method. It is nearly as
// efficient as the mean, and nearly as robust as the median.
struct TrimmedMean {
  // Drops one value in `one_in` from each end.
  TrimmedMean(std::vector<double> values, int one_in) {
    std::ranges::sort(values);
    const ptrdiff_t cut = std::ssize(values) / one_in;
    const std::vector<double> inner(values.begin() + cut, values.end() - cut);
    mean = Mean(inner);
    kept = static_cast<double>(inner.size());
    for (double& value : values)
      value = std::clamp(value, inner.front(), inner.back());
    scatter.Add(values);
    scatter.freedom = kept - 1;
  }

  double mean;
  double kept;
  Scatter scatter;  // Its variance divided by `kept` is the variance of `mean`.
};

double Margin(double variance, double freedom, double false_alarms) {
  if (!(freedom >= 1) || !std::isfinite(variance)) return INFINITY;
  return std::sqrt(variance) * StudentQuantile(freedom, false_alarms / 2);
}

// Classifies a speed ratio. `gain` and `margin` are logarithms.
Change Decide(double gain, double margin, const ChangeRule& rule) {
  if (!std::isfinite(gain)) return {};
  const double threshold = std::log1p(rule.threshold);
  Change change = {.ratio = std::exp(gain),
                   .low = std::exp(gain - margin),
                   .high = std::exp(gain + margin),
                   .threshold = rule.threshold};
  if (std::abs(gain) > std::max(threshold, margin)) {
    change.answer = gain < 0 ? Answer::kSlower : Answer::kFaster;
  } else if (std::abs(gain) + margin <= threshold) {
    change.answer = Answer::kSame;
  }
  return change;
}

}  // namespace

std::string_view Name(Answer answer) {
  constexpr std::array kNames = {"same", "slower", "faster", "inconclusive"};
  return kNames[static_cast<int>(answer)];
}

std::string Describe(const Change& change) {
  if (std::isnan(change.ratio))
    return absl::StrCat(Name(change.answer), ", with nothing to compare");
  if (change.low == change.high)
    return absl::StrFormat("%s, %.3fx (a change counts from %.0f%%)",
                           Name(change.answer), change.ratio,
                           100 * change.threshold);
  return absl::StrFormat(
      "%s, %.3fx (%s)", Name(change.answer), change.ratio,
      std::isfinite(change.high)
          ? absl::StrFormat("%.3f to %.3f", change.low, change.high)
          : "too few samples");
}

std::vector<double> LogSpeeds(const BenchmarkRecord& record) {
  // A peak of zero lies somewhere below the lightest load that was tried.
  if (!record.load_curve.empty() && Median(Values(record)) == 0 &&
      record.load_curve.front().rate > 0)
    return {std::log(record.load_curve.front().rate / 2)};
  std::vector<double> speeds;
  for (const Sample& sample : record.samples) {
    if (sample.value > 0 && std::isfinite(sample.value))
      speeds.push_back(std::log(sample.value) *
                       (record.better == "lower" ? -1 : 1));
  }
  return speeds;
}

Change CompareRuns(absl::Span<const BenchmarkRecord* const> base,
                   absl::Span<const BenchmarkRecord* const> fresh,
                   const ChangeRule& rule) {
  Scatter rounds;
  Scatter runs;
  std::vector<double> levels;
  double weight = 0;
  for (const auto side : {base, fresh}) {
    std::vector<double> medians;
    for (const BenchmarkRecord* record : side) {
      const std::vector<double> speeds = LogSpeeds(*record);
      if (speeds.empty()) continue;
      medians.push_back(Median(speeds));
      rounds.Add(WithoutFarthest(speeds));
    }
    if (medians.empty()) return {};
    const TrimmedMean level(std::move(medians), kTrimOfRuns);
    levels.push_back(level.mean);
    runs.squares += level.scatter.squares;
    runs.freedom += level.scatter.freedom;
    weight += 1 / level.kept;
  }

  if (!fresh.front()->load_curve.empty())
    return Decide(levels[1] - levels[0], /*margin=*/0,
                  {std::max(rule.threshold, kThresholdOfPeakLoad)});

  const double least = kLeastDrift * kLeastDrift;
  const double false_alarms = kFalseAlarms / std::max(1, rule.comparisons);
  double variance = rounds.variance();
  double freedom = rounds.freedom;
  if (runs.freedom > 0) {
    const double guess_weight = rounds.freedom > 0 ? kWeightOfGuess : 0;
    freedom = runs.freedom + guess_weight;
    variance =
        (runs.squares + (guess_weight > 0 ? guess_weight * variance : 0)) /
        freedom;
  }
  // kLeastDrift is known rather than estimated, so its degrees of freedom are
  // effectively infinite.
  constexpr double kCertain = 1e6;
  const double margin =
      std::max(Margin(variance * weight, freedom, false_alarms),
               Margin(least * weight, kCertain, false_alarms));
  return Decide(levels[1] - levels[0], margin, rule);
}

Change ComparePaired(const BenchmarkRecord& base, const BenchmarkRecord& fresh,
                     const ChangeRule& rule) {
  std::map<int, BenchmarkRecord> ratios_by_process;
  for (const Sample& sample : PairedSpeedups(fresh, base).samples)
    ratios_by_process[sample.process].samples.push_back(sample);
  std::vector<double> gains;
  for (const auto& [process, ratios] : ratios_by_process) {
    if (const std::vector<double> speeds = LogSpeeds(ratios); !speeds.empty())
      gains.push_back(TrimmedMean(speeds, kTrimOfRounds).mean);
  }
  if (gains.empty()) return {};
  const TrimmedMean gain(gains, kTrimOfRuns);
  const double false_alarms =
      kFalseAlarms / kCostOfLooking / std::max(1, rule.comparisons);
  return Decide(gain.mean,
                gains.size() < kLeastPairs
                    ? INFINITY
                    : Margin(gain.scatter.variance() / gain.kept,
                             gain.scatter.freedom, false_alarms),
                rule);
}

}  // namespace esmark::internal::report
