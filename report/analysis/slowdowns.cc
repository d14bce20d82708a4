#include "report/analysis/slowdowns.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <vector>

#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

// A loss without a change point must exceed both kLeastThresholds times the
// threshold and kLeastDeviations standard deviations of a run.
constexpr double kLeastThresholds = 3;
constexpr double kLeastDeviations = 4;

constexpr size_t kRunsOfALevel = 5;
constexpr size_t kRunsBeforeSuddenDrop = 20;

// Works on the logarithms of a line's speeds, so that a difference is a ratio.
class SlowdownFinder {
 public:
  SlowdownFinder(const Series& series, const Line& line, size_t first_run,
                 double threshold)
      : line_(line), threshold_(threshold), end_(line.points.size()) {
    for (const Line::Point& point : line.points) {
      levels_.push_back((series.lower_is_better ? -1 : 1) *
                        std::log(point.estimate.median));
      if (point.run < first_run) ++start_;
    }
  }

  std::optional<Slowdown> Step() const {
    // Accumulate the shifts since the speed was last at its best.
    size_t first = 0;
    double ratio = 1;
    for (const Shift& shift : line_.shifts) {
      if (shift.first <= start_) continue;
      if (ratio == 1) first = shift.first;
      ratio *= shift.ratio;
      if (ratio * (1 + threshold_) > 1) ratio = 1;
    }
    if (ratio == 1) return std::nullopt;
    // After a fix, the speed is back at its old level before the recovery shows
    // as a change point. Do not report such a line.
    const double old_level =
        Median(Levels(first - std::min(first, kRunsOfALevel), first));
    if (std::min(levels_[end_ - 1], levels_[end_ - 2]) >
        old_level - std::log1p(threshold_) / 2)
      return std::nullopt;
    return Between(Slowdown::Kind::kStep, first - 1, first, std::log(ratio));
  }

  std::optional<Slowdown> Gradual() const {
    constexpr size_t kLatest = 3;
    std::optional<Slowdown> largest;
    if (end_ < start_ + kRunsOfALevel + kLatest) return largest;
    const double now = std::ranges::max(Levels(end_ - kLatest, end_));
    // Differences between neighbours show the noise without the trend.
    std::vector<double> steps;
    for (size_t i = start_ + 1; i < end_; ++i)
      steps.push_back(levels_[i] - levels_[i - 1]);
    double least = LeastLoss(RobustDeviation(steps) / std::numbers::sqrt2);
    for (size_t i = start_; i + kRunsOfALevel + kLatest <= end_; ++i) {
      const double loss = Median(Levels(i, i + kRunsOfALevel)) - now;
      if (loss <= least) continue;
      least = loss;
      largest = Between(Slowdown::Kind::kGradual, i, end_ - 1, -loss);
    }
    return largest;
  }

  std::optional<Slowdown> Sudden() const {
    const size_t start =
        std::max({start_, line_.shifts.empty() ? 0 : line_.shifts.back().first,
                  end_ - std::min(end_, kRunsBeforeSuddenDrop)});
    // Finds the earliest run from which all were slow.
    for (size_t first = start + 1; first < end_; ++first) {
      const std::vector<double> usual = Levels(start, first);
      const std::vector<double> recent = Levels(first, end_);
      // Compare with the previous run too, so that a steady decline does not
      // count as sudden.
      const double before = std::min(Median(usual), usual.back());
      if (before - std::ranges::max(recent) > LeastLoss(RobustDeviation(usual)))
        return Between(Slowdown::Kind::kSudden, first - 1, first,
                       Median(recent) - Median(usual));
    }
    return std::nullopt;
  }

 private:
  std::vector<double> Levels(size_t first, size_t end) const {
    return {levels_.data() + first, levels_.data() + end};
  }

  double LeastLoss(double deviation) const {
    return std::max(std::log1p(kLeastThresholds * threshold_),
                    kLeastDeviations * deviation);
  }

  Slowdown Between(Slowdown::Kind kind, size_t before, size_t after,
                   double change) const {
    return {kind, line_.points[before].run, line_.points[after].run,
            std::exp(change)};
  }

  const Line& line_;
  const double threshold_;
  std::vector<double> levels_;
  size_t start_ = 0;  // The first point that counts.
  const size_t end_;
};

}  // namespace

std::vector<Slowdown> PresentSlowdowns(const Series& series, const Line& line,
                                       size_t first_run, double threshold) {
  const SlowdownFinder finder(series, line, first_run, threshold);
  std::optional<Slowdown> lasting = finder.Step();
  const std::optional<Slowdown> sudden = finder.Sudden();
  const double explained =
      (lasting ? lasting->ratio : 1) * (sudden ? sudden->ratio : 1);
  if (const std::optional<Slowdown> gradual = finder.Gradual();
      gradual &&
      gradual->ratio * (1 + kLeastThresholds * threshold) < explained)
    lasting = gradual;
  std::vector<Slowdown> found;
  if (lasting) found.push_back(*lasting);
  if (sudden) found.push_back(*sudden);
  return found;
}

}  // namespace esmark::internal::report
