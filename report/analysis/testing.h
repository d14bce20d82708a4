// Generates synthetic results for tests.

#ifndef ESMARK_REPORT_ANALYSIS_TESTING_H_
#define ESMARK_REPORT_ANALYSIS_TESTING_H_

#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "result/result.h"

namespace esmark::internal::report {

// Simulates a noisy machine. Its speed drifts from run to run, and its rounds
// have heavy-tailed noise and occasional stalls.
class SimulatedMachine {
 public:
  explicit SimulatedMachine(uint32_t seed, double drift = 0.015,
                            double jitter = 0.015)
      : random_(seed), drift_(drift), jitter_(jitter) {}

  // Returns the logarithm of the next run's relative speed. Half of the
  // previous run's drift carries over.
  double NextDrift() {
    return level_ = level_ / 2 + drift_ * std::sqrt(0.75) * HeavyTailed(5);
  }

  double Round(double speed) {
    return speed * std::exp(jitter_ * HeavyTailed(3)) *
           (random_() % 25 == 0 ? 0.6 : 1);
  }

  // Returns a passing `qualify` result with three benchmarks, at `speed` times
  // the usual speed.
  Result Run(double speed = 1, const std::string& host = "host") {
    Result result = {
        .command = "qualify",
        .verdict = Verdict::kPass,
        .started = absl::FormatTime(
            "%Y-%m-%dT%H:%M:%SZ",
            absl::FromUnixSeconds(1'800'000'000) + absl::Hours(++runs_),
            absl::UTCTimeZone()),
        .commit = absl::StrCat("c", runs_),
        .machine = {.host = host,
                    .fingerprint = "f00d",
                    .cpu = "A CPU",
                    .cores = 8,
                    .memory_bytes = int64_t{63} << 30},
        .software = {{"system", "Linux 6"}},
        .settings = {.model = "m",
                     .precision = Precision::kFp32,
                     .device = "cpu",
                     .backend = "fast",
                     .threads = 8},
        .subjects = {{.label = "esmark"}},
        .cases = {{"parity/m",
                   "esmark",
                   CaseStatus::kPass,
                   true,
                   {{"rms", 1e-6, 1e-5}},
                   "bits"}},
        .benchmarks = {{"throughput/m", 1, "esmark", "tokens/s", "higher"},
                       {"tokenizer", 1, "esmark", "residues/s", "higher"},
                       {"load/m", 1, "esmark", "s", "lower"}}};
    const double level = speed * std::exp(NextDrift());
    for (BenchmarkRecord& record : result.benchmarks) {
      for (int round = 0; round < 6; ++round)
        record.samples.push_back(
            {record.unit == "s" ? 1 / Round(level) : 1000 * Round(level),
             round});
    }
    return result;
  }

  std::vector<Result> Runs(int count, double speed = 1) {
    std::vector<Result> runs(count);
    for (Result& run : runs) run = Run(speed);
    return runs;
  }

 private:
  // Draws from Student's t distribution, scaled to a variance of one.
  double HeavyTailed(double freedom) {
    return std::student_t_distribution(freedom)(random_) *
           std::sqrt((freedom - 2) / freedom);
  }

  std::mt19937 random_;
  double drift_;
  double jitter_;
  double level_ = 0;
  int runs_ = 0;
};

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_TESTING_H_
