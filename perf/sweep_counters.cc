#include "perf/sweep_counters.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "result/statistics.h"

namespace esmark::internal::perf {
namespace {

// A device is saturated once it gives this share of its best throughput.
constexpr double kSaturatedShare = 0.9;

// A point of the sweep that has a benchmark record.
struct TimedPoint {
  const PairedRun::Outcome* outcome;
  BenchmarkRecord* record;
};

void AddEfficiencies(absl::Span<const TimedPoint> points) {
  for (const auto& [wide, record] : points) {
    const int workers = wide->workload.workers;
    for (const TimedPoint& point : points) {
      const PairedRun::Outcome& serial = *point.outcome;
      if (serial.workload.id != wide->workload.serial) continue;
      record->counters["workers"] = workers;
      record->counters["parallel_efficiency"] =
          MedianRatio(wide->rates, serial.rates) / workers;
      if (wide->cpu_ceilings.empty() || serial.cpu_ceilings.empty()) continue;
      record->counters["ceiling_efficiency"] =
          MedianRatio(wide->cpu_ceilings, serial.cpu_ceilings) / workers;
    }
  }
}

void MarkSaturation(absl::Span<const TimedPoint> points) {
  if (!points.front().outcome->workload.seeks_saturation) return;
  double best = 0;
  for (const TimedPoint& point : points)
    best = std::max(best, Median(Values(*point.record)));
  // Skip the largest batch, which cannot show that a larger one gains nothing.
  for (const auto& [outcome, record] : points.first(points.size() - 1)) {
    if (Median(Values(*record)) < kSaturatedShare * best) continue;
    record->counters["saturating_batch_size"] = outcome->workload.batch_size;
    return;
  }
}

}  // namespace

void AddSweepCounters(absl::Span<PairedRun::Outcome> sweep) {
  std::map<std::string, std::vector<TimedPoint>> by_subject;
  for (PairedRun::Outcome& outcome : sweep) {
    if (!outcome.benchmark) continue;
    by_subject[outcome.benchmark->subject].push_back(
        {&outcome, &*outcome.benchmark});
  }
  for (const auto& [subject, points] : by_subject) {
    AddEfficiencies(points);
    MarkSaturation(points);
  }
}

}  // namespace esmark::internal::perf
