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

namespace esmark::internal::perf {

// Returns `launch` with the threads, options and variables of `deployment`.
Launch Deployed(Launch launch, const Deployment& deployment);

// The processes of one subject that share a workload. Usually there is one.
class WorkerGroup {
 public:
  // Starts the processes, replacing any that are running. Returns
  // ResourceExhausted if they do not all fit in memory.
  absl::Status Start(const Launch& launch, const Deployment& deployment);

  Subject& first() const { return *engines_.front(); }

  // Returns the mean embeddings of `sequences`, which are split evenly among
  // the engines. If `texts` is not empty, the texts are sent instead of the
  // token ids.
  absl::StatusOr<std::vector<Outputs>> Embed(
      absl::Span<const TokenIds> sequences,
      absl::Span<const std::string> texts = {});

  // Returns the duration of the last Embed(), from the first request written to
  // the last reply read.
  double seconds() const { return seconds_; }

  // Returns how many of the model's operations the engines report having
  // skipped in the last Embed().
  double SkippedOperations() const;

  // Returns the engines' processes and their descendants.
  std::vector<pid_t> Processes() const;
  // Returns the sum of the engines' peak memory, or zero if the system does not
  // report it.
  double PeakMemoryBytes() const;

 private:
  std::vector<std::unique_ptr<Subject>> engines_;
  double seconds_ = 0;
};

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_WORKER_GROUP_H_
