#ifndef ESMARK_PERF_HARNESS_H_
#define ESMARK_PERF_HARNESS_H_

#include <filesystem>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "perf/audit.h"
#include "perf/worker_group.h"
#include "perf/workload.h"
#include "subject/client/subject.h"

namespace esmark::internal::perf {

// The measurements of one timed round.
struct Round {
  double value = 0;  // In the scenario's unit.
  double seconds = 0;
  double tokens = 0;
  double operations = 0;
  // Counts the subject's restarts since the first timed round.
  int process = 0;
  std::vector<double> requests;  // Each request's time, in seconds.
};

// The interface through which a scenario drives one subject. It keeps every
// answer, so that the answers can be checked after the last round.
struct Harness {
  // Replaces the subject's processes with new ones.
  absl::Status Restart();

  // Returns a mutant of each of `proteins`. They are new in each round, and the
  // same for all subjects.
  std::vector<std::string> Mutants();

  // Requests the mean embeddings of `texts` in one request, and adds its time,
  // tokens and operations to `round`.
  absl::Status Embed(absl::Span<const std::string> texts, Round& round);

  // Embeds mutants of all `proteins`, in the workload's batches. The caller
  // must set the `value` of the returned round.
  absl::StatusOr<Round> EmbedMutants();

  const Workload& workload;
  Launch launch;
  std::filesystem::path esmark;  // This program, for any helper processes.
  std::vector<std::string> proteins;
  std::mt19937 random;  // Seeded anew for each round.
  // True until the first timed round. Earlier rounds either warm the subject
  // up, or compare its candidate settings by their `seconds`.
  bool warming_up = true;

  WorkerGroup workers;
  int starts = 0;
  Audit audit;
  std::map<std::string, double> stage_seconds;  // As the subject reports them.
};

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_HARNESS_H_
