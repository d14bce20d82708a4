// A workload is one benchmark: a scenario, its input proteins, and the way in
// which the subject is run for it.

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

namespace esmark::internal::perf {

class Scenario;

// How a workload overrides the user's settings for running the subject.
struct Deployment {
  int threads = 0;  // Per engine. Zero keeps the user's setting.
  // The affinity mask of each engine process; an empty one leaves it unpinned.
  // The engines share the work.
  std::vector<CpuSet> engines = std::vector<CpuSet>(1);
  bool own_devices = false;  // Whether engine N takes device N.
  Labels options;
  std::vector<std::string> variables;
  int busy_neighbours = 0;  // Competing threads that esmark runs.
  bool crowded = false;     // Whether CPU contention is intended.
};

// Returns the proteins of a round. Each round times new mutants of them.
// `scale` is the subject's number of threads, unless the workload
// `fills_device`.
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

  // Increase this whenever figures stop being comparable with earlier ones.
  int version = 1;
  Deployment deployment;

  // The points of one sweep are timed in interleaved rounds.
  SweepPoint sweep;
  // `serial` is the id of the point that does the same kind of work on one
  // thread or device. `workers` is how many this point uses.
  std::string serial;
  int workers = 1;

  // Whether the scale is doubled until a round keeps the device busy.
  bool fills_device = false;
  // Whether its sweep looks for the batch size at which the device saturates.
  bool seeks_saturation = false;
  // Whether `proteins` come from the user's file, if there is one.
  bool uses_own_proteins = false;
  // The edition of the suite that added this workload. Bundles of earlier
  // editions do not have it.
  int first_edition = 1;
};

// The inputs that determine which workloads a run has.
struct WorkloadContext {
  bool on_cpu() const { return absl::EqualsIgnoreCase(settings.device, "cpu"); }

  const Topology& topology;
  const Settings& settings;
  int edition = kEdition;
  // A sample of `settings.fasta`. Null if the workloads will only be judged,
  // and not run.
  std::shared_ptr<const conformance::ProteinSample> own_proteins;
};

// Returns proteins with a natural mix of lengths. With ESM-2 8M they are a
// second or two of work for `scale` cores. Large models get the fewest proteins
// that preserve the mix.
std::vector<std::string> MixedRound(const ModelCost& cost, int scale);

// Returns `count` proteins with the corpus's mix of lengths. They repeat if the
// corpus has too few.
std::vector<std::string> ProteinsFromCorpus(int count);

// Returns how many sequences of length `residues` take about `operations`,
// clamped to [least, most].
int CountFor(double operations, const ModelCost& cost, int residues, int least,
             int most);

// Makes the rounds of `workload` grow until they fill an accelerator.
void SizeForDevice(Workload& workload);

// Returns `workload` with rounds cut to a fraction of the work. They keep the
// mix of lengths and the batch size.
Workload Shortened(Workload workload);

inline constexpr int kMeanResidues = 370;  // In the corpus.
inline constexpr int kPeptideResidues = 50;

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_WORKLOAD_H_
