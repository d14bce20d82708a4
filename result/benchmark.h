// Records of a run's benchmarks and energy measurements.

#ifndef ESMARK_RESULT_BENCHMARK_H_
#define ESMARK_RESULT_BENCHMARK_H_

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

namespace esmark::internal {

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
  std::string title;  // The title of the sweep's chart.
  std::string point;  // Such as "4".
  // Names the curve if a subject has several, such as "one thread".
  std::string curve;
  bool ordered = false;  // Whether a line through the points means anything.
  // The command-line flags that give a user's own job this point's setting, if
  // there are any.
  std::string flags;
  std::string axis;  // The setting that varies, such as "Threads".
};

// The latencies measured at one arrival rate of requests.
struct LoadPoint {
  double rate = 0;  // In requests per second.
  double median_seconds = 0;
  double tail_seconds = 0;
  bool within_bound = false;
};

struct BenchmarkRecord {
  // Returns the id with its version and conditions, such as
  // "throughput/esm2-8m/mixed v2". Two records are comparable only if this is
  // the same for both.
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
  // For a latency benchmark, the seconds that each request took.
  std::vector<double> requests;
  // Any interference that was detected during the measurement.
  std::vector<std::string> spoiled_by;
  // Anything that affects the measurement but is not in the id, such as a
  // latency bound or the user's own proteins.
  std::string conditions;
  SweepPoint sweep;
  std::vector<LoadPoint> load_curve;  // In order of increasing rate.
};

// Describes which parts of the machine the energy counters cover.
struct EnergyRecord {
  std::vector<std::string> domains;  // Such as "package-0" and "cuda:0".
  double idle_watts = 0;  // The total of all domains, with no subject running.
  // The reasons why other domains could not be read.
  std::vector<std::string> unreadable;
};

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_BENCHMARK_H_
