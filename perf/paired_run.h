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

namespace esmark::internal::perf {

// Times several subjects on several workloads in interleaved rounds, so that
// the machine's drift affects them all equally.
//
// A participant is one subject on one workload. Participants are numbered by
// workload first, then by subject. One that fails drops out, and the rest
// continue.
class PairedRun {
 public:
  struct Options {
    uint32_t seed = 0;
    std::string isa;               // The instruction set of the CPU ceiling.
    bool search_tunings = false;   // See Trial::Prepare().
    std::filesystem::path esmark;  // The path of this program.
    bool with_ceiling = true;
    std::vector<DeviceCeiling> device_ceilings;  // Used on accelerators.
    GpuMonitor* gpus = nullptr;  // May be null, and must outlive the run.
  };

  struct Outcome {
    Workload workload;
    SubjectRecord subject;
    CaseRecord audit;
    conformance::Evidence evidence;
    std::optional<BenchmarkRecord> benchmark;  // Only if the audit passed.
    // The subject's rate and the CPU ceiling in each round, in operations per
    // second.
    std::vector<double> rates;
    std::vector<double> cpu_ceilings;
  };

  // Starts and warms up all participants, which must use the same model.
  PairedRun(absl::Span<const Workload> workloads,
            absl::Span<const Launch> launches, const Options& options);

  // Returns the error with which a participant dropped out, or OK.
  const absl::Status& status(size_t participant) const {
    return participants_[participant].status;
  }

  // Returns the participant's description of itself, if it started.
  const SubjectRecord& subject(size_t participant) const {
    return participants_[participant].trial.subject();
  }

  // Times one round of each participant that still needs one, given that the
  // user asked for `asked` rounds in total. Returns the seconds of the first
  // participant's latest round, or the error with which it dropped out.
  absl::StatusOr<double> RunRound(int asked = INT_MAX);

  // Returns about how many more calls of RunRound(asked) are needed, or zero
  // once all participants are done.
  int RoundsLeft(int asked) const;

  // Reads `meter` before and after each later round. It must outlive the run.
  void MeterEnergy(EnergyMeter& meter) { energy_ = &meter; }

  // Gives every participant a fresh process.
  void RestartProcesses();

  // Returns a participant's figures so far. Its answers are not yet checked.
  BenchmarkRecord RecordsSoFar(size_t participant) const {
    return Record(participants_[participant]);
  }

  // Checks the answers, and returns an outcome for each participant.
  std::vector<Outcome> Finish();

 private:
  struct Participant {
    // Returns the operations per second of each round.
    std::vector<double> Rates() const;
    int RoundsLeft(int asked) const;

    Trial trial;
    absl::Status status;
    std::unique_ptr<Ceiling> ceiling;
    std::vector<double> ceilings;  // One for each round.
    double device_ceiling = 0;     // Replaces `ceilings` on an accelerator.
    GpuActivity gpu_activity;      // During the rounds.
    double joules = 0;             // During the rounds.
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

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_PAIRED_RUN_H_
