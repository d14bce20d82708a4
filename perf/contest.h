#ifndef ESMARK_PERF_CONTEST_H_
#define ESMARK_PERF_CONTEST_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "perf/ceiling.h"
#include "perf/trial.h"
#include "result/result.h"

namespace esmark {

// Subjects at one workload in interleaved rounds, so that the machine's moods
// fall on all alike. A subject that breaks drops out, and the rest go on.
class Contest {
 public:
  struct Options {
    uint32_t seed = 0;
    std::string isa;              // For the ceiling.
    bool search_tunings = false;  // As for Trial::Prepare().
  };

  struct Outcome {
    SubjectRecord subject;
    CaseRecord audit;
    Evidence evidence;
    std::optional<BenchmarkRecord> benchmark;  // Only if the audit passed.
  };

  // Starts and warms up all subjects, which share a model.
  Contest(const Workload& workload, absl::Span<const Launch> launches,
          const Options& options);

  // Why a subject has dropped out, if it has.
  const absl::Status& status(size_t subject) const {
    return entrants_[subject].status;
  }

  // Returns the seconds that the first subject took, or why it is out.
  absl::StatusOr<double> RunRound();

  // Checks the answers, and returns an outcome for each subject.
  std::vector<Outcome> Finish();

 private:
  struct Entrant {
    Trial trial;
    absl::Status status;
    std::vector<Trial::Round> rounds;
    std::unique_ptr<Ceiling> ceiling;
    std::vector<double> ceilings;  // Around each round.
  };

  BenchmarkRecord Record(const Entrant& entrant) const;

  const Workload& workload_;
  std::deque<Entrant> entrants_;
  size_t rounds_ = 0;
};

}  // namespace esmark

#endif  // ESMARK_PERF_CONTEST_H_
