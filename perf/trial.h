#ifndef ESMARK_PERF_TRIAL_H_
#define ESMARK_PERF_TRIAL_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hw/disturbance.h"
#include "perf/audit.h"
#include "perf/pipeline.h"
#include "perf/worker_group.h"
#include "perf/workload.h"
#include "subject/client/subject.h"

namespace esmark {

// One subject at one workload, a round at a time. Trials with one seed get the
// same fresh mutants in the same round.
class Trial {
 public:
  struct Round {
    double value = 0;  // In the workload's unit.
    double seconds = 0;
    double operations = 0;
    int process = 0;
    std::vector<double> requests;  // The seconds of each.
  };

  // `esmark` is the program that a pipeline's loaders run.
  Trial(const Workload& workload, Launch launch, uint32_t seed,
        std::filesystem::path esmark);

  // Starts the subject and warms it up. Of the tunings that it offers for a
  // tuned workload, the first is used; with `search`, the one that proves
  // fastest. A workload that fills the device takes `scale`, which should be
  // another subject's. Without one, its rounds are grown to suit this subject.
  absl::Status Prepare(bool search, std::optional<int> scale = std::nullopt);

  // As Workload::proteins takes it.
  int scale() const { return scale_; }

  absl::StatusOr<Round> RunRound();

  // Replaces the subject's process with a fresh one, warmed up.
  absl::Status Refresh();

  // Stops the subject, and returns the evidence on all timed rounds.
  absl::StatusOr<Evidence> Finish(const Standard& standard, Oracle& oracle);

  const Workload& workload() const { return workload_; }
  const Launch& launch() const { return launch_; }
  const SubjectRecord& subject() const { return record_; }

  // Peak memory, the share of the time that each stage took, and what disturbed
  // the rounds.
  std::map<std::string, double> Counters() const;
  std::vector<std::string> SpoiledBy() const;

 private:
  absl::Status Restart();
  void SetScale(int scale);
  absl::Status GrowRounds();
  absl::Status Tune(const std::vector<Labels>& tunings);
  absl::StatusOr<Round> Time(int round);
  absl::Status TimeModel(absl::Span<const std::string> texts, Round& round);
  absl::Status TimePipeline(std::mt19937& random, Round& round);
  absl::Status TimeTokenizer(absl::Span<const std::string> texts, Round& round);

  const Workload& workload_;
  Launch launch_;
  const uint32_t seed_;
  int scale_ = 0;
  std::vector<std::string> proteins_;
  const std::filesystem::path esmark_;
  WorkerGroup workers_;
  std::unique_ptr<Pipeline> pipeline_;
  SubjectRecord record_;
  int rounds_ = 0;
  int process_ = 0;
  int warm_ups_ = 0;
  int passes_ = 1;
  int loader_cpus_ = 0;

  // Of the timed rounds.
  struct Totals {
    Audit audit;
    double seconds = 0;
    std::map<std::string, double> stage_seconds;
    double peak_memory_bytes = 0;
    double peak_device_bytes = 0;
    Disturbance disturbance;
  } totals_;
};

}  // namespace esmark

#endif  // ESMARK_PERF_TRIAL_H_
