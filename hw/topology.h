// Reads a machine's topology with hwloc. This fills in all of a MachineRecord
// except the host name and the fingerprint, which DescribeMachine() adds.

#ifndef ESMARK_HW_TOPOLOGY_H_
#define ESMARK_HW_TOPOLOGY_H_

#include <string>

#include "absl/status/statusor.h"
#include "result/machine.h"

namespace esmark::internal {

// Describes this machine, including how much of it this process's affinity mask
// and CPU quota allow it to use.
MachineRecord ReadThisMachine();

// Returns how many threads of this process can compute at once: one for each
// allowed core, within the CPU quota. Even one thread more than the quota
// allows gets all the threads throttled.
int UsableThreads();

// Returns UsableThreads(), capped at OMP_NUM_THREADS. Schedulers and pipelines
// set that variable to tell a tool its share of a machine.
int UsableThreadsWithinOmpLimit();

// Describes a simulated machine, so that tests can cover topologies larger than
// the one that they run on.
struct SyntheticMachine {
  std::string description;  // Such as "pack:2 core:4 pu:2", or hwloc's XML.
  CpuSet allowed;           // Empty means all CPUs.
  CpuSet fast;              // If set, the other CPUs are of a slower kind.
  double quota = 0;
};
absl::StatusOr<MachineRecord> ReadMachine(const SyntheticMachine& machine);

}  // namespace esmark::internal

#endif  // ESMARK_HW_TOPOLOGY_H_
