// The records of what a run timed.

#ifndef ESMARK_RESULT_BENCHMARK_H_
#define ESMARK_RESULT_BENCHMARK_H_

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

namespace esmark {

using Labels = std::map<std::string, std::string>;

struct Sample {
  double value = 0;
  int round = 0;
  int process = 0;
};

// Where a benchmark lies in a sweep, which is a set of benchmarks that differ
// in one setting. All fields are empty for a benchmark that is in none.
struct SweepPoint {
  std::string sweep;  // Such as "scaling/esm2-8m/threads".
  std::string title;  // Of the sweep, for its chart.
  std::string point;  // Such as "4".
  std::string curve;  // Set where a subject has several, such as "one thread".
  bool ordered = false;  // Whether a line through the points means anything.
  // What gives a user's own job the setting of this point, if anything does.
  std::string flags;
  std::string axis;  // What the points differ in, such as "Threads".
};

// What happened at one rate of arrivals.
struct LoadPoint {
  double rate = 0;  // Requests a second.
  double median_seconds = 0;
  double tail_seconds = 0;
  bool within_bound = false;
};

struct BenchmarkRecord {
  // Such as "throughput/esm2-8m/mixed v2". Figures are comparable only if this
  // is the same.
  std::string Series() const {
    return absl::StrCat(id, version == 1 ? "" : absl::StrCat(" v", version),
                        conditions.empty() ? "" : " (" + conditions + ")");
  }

  std::string id;
  int version = 1;
  std::string subject;
  std::string unit;
  std::string better;  // "higher" or "lower".
  std::vector<Sample> samples;
  std::map<std::string, double> counters;
  Labels options;  // The subject's fastest settings, if it offered a choice.
  std::vector<double> requests;  // Of a latency: the seconds that each took.
  std::vector<std::string> spoiled_by;  // What disturbed it, if anything did.
  // What the figure depends on that its id does not say, such as a latency
  // bound or the user's proteins.
  std::string conditions;
  SweepPoint sweep;
  std::vector<LoadPoint> load_curve;  // By rising rate.
};

// What the counters of energy cover.
struct EnergyRecord {
  std::vector<std::string> domains;  // Such as "package-0" and "cuda:0".
  double idle_watts = 0;             // Of them all, with no subject running.
  // Why a domain is not among them.
  std::vector<std::string> unreadable;
};

}  // namespace esmark

#endif  // ESMARK_RESULT_BENCHMARK_H_
