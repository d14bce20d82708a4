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

namespace esmark::perf {

// What was timed once.
struct Round {
  double value = 0;  // In the scenario's unit.
  double seconds = 0;
  double tokens = 0;
  double operations = 0;
  int process = 0;               // Which start of the subject it was.
  std::vector<double> requests;  // The seconds of each.
};

// What a scenario drives one subject with. Every answer that passes through it
// is kept, and is checked after the last round.
struct Harness {
  // Replaces the subject's processes with new ones.
  absl::Status Restart();

  // Returns a mutant of each of `proteins`. They are new in each round, and the
  // same for all subjects.
  std::vector<std::string> Mutants();

  // Makes one request for the means of `texts`, and adds it to `round`.
  absl::Status Embed(absl::Span<const std::string> texts, Round& round);

  // Embeds mutants of all `proteins`, in the workload's batches. The value of
  // the round is left to the caller.
  absl::StatusOr<Round> EmbedMutants();

  const Workload& workload;
  Launch launch;
  std::filesystem::path esmark;  // This program, for any helper processes.
  std::vector<std::string> proteins;
  std::mt19937 random;  // Seeded anew for each round.
  // The rounds before the first timed one warm the subject up, or compare its
  // settings by their `seconds`.
  bool warming_up = true;

  WorkerGroup workers;
  int starts = 0;
  Audit audit;
  std::map<std::string, double> stage_seconds;  // As the subject tells them.
};

}  // namespace esmark::perf

#endif  // ESMARK_PERF_HARNESS_H_
