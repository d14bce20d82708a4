#ifndef ESMARK_PERF_WORKLOAD_H_
#define ESMARK_PERF_WORKLOAD_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/models/description.h"
#include "result/result.h"

namespace esmark {

// How a subject is run, where that is not as the user asked.
struct Deployment {
  int threads = 0;  // Of each engine. Zero is as asked.
  // A process for each, with that mask unless it is empty. They share the work.
  std::vector<CpuSet> engines = std::vector<CpuSet>(1);
  bool own_devices = false;  // Whether engine N takes device N.
  Labels options;
  std::vector<std::string> variables;
  int busy_neighbours = 0;  // Threads of ours that compute meanwhile.
  int loaders = 0;          // Of a pipeline.
  CpuSet loader_cpus;
  bool crowded = false;  // Whether waiting for a CPU is what is measured.
};

struct Workload {
  enum class Kind {
    kThroughput,  // Tokens a second.
    kLatency,     // Seconds for a request of one sequence.
    kStartUp,     // Seconds from starting the process to a first vector.
    kTokenizer,   // Residues a second.
    kPipeline,    // Residues a second, through loaders that feed the subject.
  };

  std::string_view unit() const;
  bool higher_is_better() const {
    return kind != Kind::kLatency && kind != Kind::kStartUp;
  }
  std::optional<Capability> needs() const {
    if (as_text || kind == Kind::kTokenizer) return Capability::kTokenize;
    return std::nullopt;
  }

  std::string id;  // May hold "{model}".
  Kind kind;

  // The proteins of a round, of which fresh mutants are timed. `scale` is the
  // subject's number of threads, unless the workload `fills_device`.
  std::function<std::vector<std::string>(const ModelCost&, int scale)> proteins;

  int batch_size = 0;    // Sequences in a request; zero is all of them.
  bool as_text = false;  // Whether the subject also tokenizes.
  bool tuned = false;    // Whether the subject may use its best settings.

  // Rises whenever figures stop being comparable with earlier ones.
  int version = 1;
  Deployment deployment;
  int least_requests = 0;  // Rounds are added until there have been as many.

  // The points of one sweep are timed in interleaved rounds.
  std::string sweep;
  // The id of the point that does like work on one thread or device, and how
  // many this one has.
  std::string serial;
  int workers = 1;

  // Whether the scale is doubled until a round keeps the device busy.
  bool fills_device = false;
  // Whether its sweep looks for the batch size at which the device saturates.
  bool seeks_saturation = false;
  // Bundles of an earlier edition of the suite do not have it.
  int first_edition = 1;
};

// Proteins with a natural mix of lengths: a second or two of work for `scale`
// cores with 8M, and as few as keep the mix for the large models.
std::vector<std::string> MixedRound(const ModelCost& cost, int scale);

// The workloads that are the same on any machine.
const std::vector<Workload>& FixedWorkloads();

// Returns how many sequences of `residues` make about `operations`, within
// [least, most].
int CountFor(double operations, const ModelCost& cost, int residues, int least,
             int most);

// Returns `workload` with rounds of a fraction of its work, which keep its mix
// of lengths and its batches.
Workload Shortened(Workload workload);

inline constexpr int kMeanResidues = 370;  // In the corpus.

}  // namespace esmark

#endif  // ESMARK_PERF_WORKLOAD_H_
