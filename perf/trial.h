#ifndef ESMARK_PERF_TRIAL_H_
#define ESMARK_PERF_TRIAL_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hw/disturbance.h"
#include "perf/harness.h"
#include "perf/scenario.h"
#include "perf/workload.h"
#include "subject/client/subject.h"

namespace esmark::internal::perf {

// Runs one subject on one workload, a round at a time. Each round has new
// mutants, and trials with the same seed get the same ones.
class Trial {
 public:
  // `workload` must outlive the trial. `esmark` is the path of this program.
  Trial(const Workload& workload, Launch launch, uint32_t seed,
        std::filesystem::path esmark);

  // Starts the subject and warms it up.
  //
  // For a tuned workload, the subject offers candidate settings ("tunings").
  // With `search` the fastest is used, and otherwise the first.
  //
  // For a workload that `fills_device`, `scale` sets the round size, and should
  // come from another subject's trial. Without it, the rounds grow until they
  // suit this subject.
  //
  // Returns Unimplemented if the subject lacks a capability that is needed.
  absl::Status Prepare(bool search, std::optional<int> scale = std::nullopt);

  // Returns the `scale` that is passed to Workload::proteins.
  int scale() const { return scale_; }

  // Times one more round, and adds it to rounds().
  absl::Status RunRound();
  const std::vector<Round>& rounds() const { return rounds_; }

  // Replaces the subject's process with a fresh one, warmed up.
  absl::Status RestartProcesses();

  // Stops the subject, and returns the evidence on all timed rounds.
  absl::StatusOr<conformance::Evidence> Finish(
      const conformance::Criteria& criteria, conformance::Oracle& oracle);

  // Returns the figures so far. The answers behind them are not yet checked.
  BenchmarkRecord Record() const;

  const Workload& workload() const { return harness_.workload; }
  const Scenario& scenario() const { return *scenario_; }
  const Launch& launch() const { return harness_.launch; }
  const SubjectRecord& subject() const { return subject_; }

 private:
  absl::Status Restart();
  void SetScale(int scale);
  absl::Status GrowRounds();
  absl::Status Tune(const std::vector<Labels>& tunings);
  std::vector<pid_t> Processes() const;
  absl::StatusOr<Round> WarmUp() { return Time(--warm_ups_); }
  absl::StatusOr<Round> Time(int round);

  Harness harness_;
  std::unique_ptr<Scenario> scenario_;
  const uint32_t seed_;
  int scale_ = 0;
  int warm_ups_ = 0;
  SubjectRecord subject_;
  std::vector<Round> rounds_;
  int first_timed_start_ = 0;

  // Totals since the end of Prepare().
  struct Totals {
    double seconds = 0;
    double peak_memory_bytes = 0;
    double peak_device_bytes = 0;
    Disturbance disturbance;
  } totals_;
};

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_TRIAL_H_
