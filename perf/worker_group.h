#ifndef ESMARK_PERF_WORKER_GROUP_H_
#define ESMARK_PERF_WORKER_GROUP_H_

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "perf/workload.h"
#include "subject/client/subject.h"

namespace esmark::perf {

// Returns `launch` with the threads, options and variables of `deployment`.
Launch Deployed(Launch launch, const Deployment& deployment);

// The processes of one subject that share a workload. Usually there is one.
class WorkerGroup {
 public:
  // Replaces any that are running. More than the memory can hold is
  // ResourceExhausted.
  absl::Status Start(const Launch& launch, const Deployment& deployment);

  Subject& first() const { return *engines_.front(); }

  // Returns the means of `sequences`, of which each engine takes an equal
  // stretch. If there are `texts`, those are sent instead.
  absl::StatusOr<std::vector<Outputs>> Embed(
      absl::Span<const TokenIds> sequences,
      absl::Span<const std::string> texts = {});

  // Of the last Embed(), from the first request written to the last reply read.
  double seconds() const { return seconds_; }

  // Those of the last Embed(), in all engines.
  double SkippedOperations() const;

  // With their descendants.
  std::vector<pid_t> Processes() const;
  // Zero where the system does not tell.
  double PeakMemoryBytes() const;

 private:
  std::vector<std::unique_ptr<Subject>> engines_;
  double seconds_ = 0;
};

}  // namespace esmark::perf

#endif  // ESMARK_PERF_WORKER_GROUP_H_
