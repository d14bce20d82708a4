#ifndef ESMARK_PERF_PAIRED_RUN_H_
#define ESMARK_PERF_PAIRED_RUN_H_

#include <climits>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/case.h"
#include "hw/gpu/monitor.h"
#include "perf/meters/ceiling.h"
#include "perf/meters/energy_meter.h"
#include "perf/trial.h"
#include "perf/workload.h"
#include "result/result.h"
#include "subject/client/subject.h"

namespace esmark::perf {

// Subjects at workloads in interleaved rounds, so that the machine's drift
// falls on all alike. A participant is one subject at one workload; they are
// numbered by workload first. One that breaks drops out, and the rest go on.
class PairedRun {
 public:
  struct Options {
    uint32_t seed = 0;
    std::string isa;               // For the ceiling.
    bool search_tunings = false;   // As for Trial::Prepare().
    std::filesystem::path esmark;  // As for Trial.
    bool with_ceiling = true;
    std::vector<DeviceCeiling> device_ceilings;  // On an accelerator.
    GpuMonitor* gpus = nullptr;  // May be null, and must outlive the run.
  };

  struct Outcome {
    Workload workload;
    SubjectRecord subject;
    CaseRecord audit;
    conformance::Evidence evidence;
    std::optional<BenchmarkRecord> benchmark;  // Only if the audit passed.
    // In each round, in operations a second.
    std::vector<double> rates;
    std::vector<double> cpu_ceilings;
  };

  // Starts and warms up all participants, which share a model.
  PairedRun(absl::Span<const Workload> workloads,
            absl::Span<const Launch> launches, const Options& options);

  // Why a participant has dropped out, if it has.
  const absl::Status& status(size_t participant) const {
    return participants_[participant].status;
  }

  // What a participant said of itself, if it started.
  const SubjectRecord& subject(size_t participant) const {
    return participants_[participant].trial.subject();
  }

  // Times a round of each participant that still needs one, if `asked` are
  // wanted in all. Returns the seconds of the first one's latest round, or why
  // it is out.
  absl::StatusOr<double> RunRound(int asked = INT_MAX);

  // About how many more calls of RunRound() that takes, or zero once all are
  // done.
  int RoundsLeft(int asked) const;

  // From now on, reads `meter` around each round. It must outlive the run.
  void MeterEnergy(EnergyMeter& meter) { energy_ = &meter; }

  // Gives every participant a fresh process.
  void Refresh();

  // A participant's figures so far. They have not been checked.
  BenchmarkRecord Standing(size_t participant) const {
    return Record(participants_[participant]);
  }

  // Checks the answers, and returns an outcome for each participant.
  std::vector<Outcome> Finish();

 private:
  struct Participant {
    // Operations a second in each round.
    std::vector<double> Rates() const;
    int RoundsLeft(int asked) const;

    Trial trial;
    absl::Status status;
    std::unique_ptr<Ceiling> ceiling;
    std::vector<double> ceilings;  // Around each round.
    double device_ceiling = 0;     // In place of those, on an accelerator.
    GpuActivity gpu_activity;      // During the rounds.
    double joules = 0;             // The same.
  };

  GpuActivity ReadGpus() const;
  double ReadJoules() const;
  BenchmarkRecord Record(const Participant& participant) const;

  const std::vector<Workload> workloads_;
  GpuMonitor* const gpus_;
  EnergyMeter* energy_ = nullptr;
  const int other_gpu_processes_;
  std::deque<Participant> participants_;
  size_t rounds_ = 0;
  size_t refreshes_ = 0;
};

}  // namespace esmark::perf

#endif  // ESMARK_PERF_PAIRED_RUN_H_
