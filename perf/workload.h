// A workload is one benchmark: a scenario, the proteins that it gets, and how
// the subject is run for it.

#ifndef ESMARK_PERF_WORKLOAD_H_
#define ESMARK_PERF_WORKLOAD_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "conformance/protein_sample.h"
#include "engine/models/description.h"
#include "result/result.h"

namespace esmark::perf {

class Scenario;

// How a subject is run, where that is not as the user asked.
struct Deployment {
  int threads = 0;  // Of each engine. Zero is as asked.
  // A process for each, with that mask unless it is empty. They share the work.
  std::vector<CpuSet> engines = std::vector<CpuSet>(1);
  bool own_devices = false;  // Whether engine N takes device N.
  Labels options;
  std::vector<std::string> variables;
  int busy_neighbours = 0;  // Threads of ours that compute meanwhile.
  bool crowded = false;     // Whether waiting for a CPU is what is measured.
};

// Returns the proteins of a round, of which fresh mutants are timed. `scale` is
// the subject's number of threads, unless the workload `fills_device`.
using ProteinSource =
    std::function<std::vector<std::string>(const ModelCost& cost, int scale)>;

struct Workload {
  std::string id;  // This, `sweep` and `serial` may hold "{model}".
  // Each subject gets a scenario of its own.
  std::function<std::unique_ptr<Scenario>()> new_scenario;
  ProteinSource proteins;

  int batch_size = 0;    // Sequences in a request; zero is all of them.
  bool as_text = false;  // Whether the subject also tokenizes.
  bool tuned = false;    // Whether the subject may use its best settings.
  bool gated_by_default = false;  // Whether a gate without a filter runs it.

  // Rises whenever figures stop being comparable with earlier ones.
  int version = 1;
  Deployment deployment;

  // The points of one sweep are timed in interleaved rounds.
  SweepPoint sweep;
  // The id of the point that does like work on one thread or device, and how
  // many this one has.
  std::string serial;
  int workers = 1;

  // Whether the scale is doubled until a round keeps the device busy.
  bool fills_device = false;
  // Whether its sweep looks for the batch size at which the device saturates.
  bool seeks_saturation = false;
  // Whether `proteins` come from the user's file, if there is one.
  bool uses_own_proteins = false;
  // Bundles of an earlier edition of the suite do not have it.
  int first_edition = 1;
};

// What decides which workloads a run has.
struct WorkloadContext {
  bool on_cpu() const { return absl::EqualsIgnoreCase(settings.device, "cpu"); }

  const Topology& topology;
  const Settings& settings;
  int edition = kEdition;
  // Those of `settings.fasta`. Null if the workloads will only be judged.
  std::shared_ptr<const conformance::ProteinSample> own_proteins;
};

// Proteins with a natural mix of lengths: a second or two of work for `scale`
// cores with 8M, and as few as keep the mix for the large models.
std::vector<std::string> MixedRound(const ModelCost& cost, int scale);

// Returns `count` proteins with the corpus's mix of lengths. They repeat if the
// corpus has too few.
std::vector<std::string> ProteinsFromCorpus(int count);

// Returns how many sequences of `residues` make about `operations`, within
// [least, most].
int CountFor(double operations, const ModelCost& cost, int residues, int least,
             int most);

// Makes the rounds of `workload` grow until they fill an accelerator.
void SizeForDevice(Workload& workload);

// Returns `workload` with rounds of a fraction of its work, which keep its mix
// of lengths and its batches.
Workload Shortened(Workload workload);

inline constexpr int kMeanResidues = 370;  // In the corpus.
inline constexpr int kPeptideResidues = 50;

}  // namespace esmark::perf

#endif  // ESMARK_PERF_WORKLOAD_H_
