#ifndef ESMARK_PERF_TRIAL_H_
#define ESMARK_PERF_TRIAL_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "perf/audit.h"
#include "perf/workload.h"
#include "subject/subject.h"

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
  };

  Trial(const Workload& workload, Launch launch, uint32_t seed);

  // Starts the subject and warms it up. Of the tunings that it offers for a
  // tuned workload, the first is used; with `search`, the one that proves
  // fastest.
  absl::Status Prepare(bool search);

  absl::StatusOr<Round> RunRound();

  // Stops the subject, and returns the evidence on all timed rounds.
  absl::StatusOr<Evidence> Finish(const Standard& standard, Oracle& oracle);

  const Launch& launch() const { return launch_; }
  const SubjectRecord& subject() const { return record_; }

  // Peak memory, and the share of the time that each stage took.
  std::map<std::string, double> Counters() const;

 private:
  absl::Status Restart();
  absl::Status Tune(const std::vector<Labels>& tunings);
  absl::StatusOr<Round> Time(int round);
  absl::Status TimeModel(absl::Span<const std::string> texts, Round& round);
  absl::Status TimeTokenizer(absl::Span<const std::string> texts, Round& round);

  const Workload& workload_;
  Launch launch_;
  const uint32_t seed_;
  const std::vector<std::string> proteins_;
  std::unique_ptr<Subject> subject_;
  SubjectRecord record_;
  int rounds_ = 0;
  int warm_ups_ = 0;
  int passes_ = 1;

  // Of the timed rounds.
  struct Totals {
    Audit audit;
    double seconds = 0;
    std::map<std::string, double> stage_seconds;
    int64_t peak_memory_bytes = 0;
  } totals_;
};

}  // namespace esmark

#endif  // ESMARK_PERF_TRIAL_H_
