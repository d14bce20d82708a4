// What hwloc sees of a machine: all of its record but the host and the
// fingerprint.

#ifndef ESMARK_HW_TOPOLOGY_H_
#define ESMARK_HW_TOPOLOGY_H_

#include <string>

#include "absl/status/statusor.h"
#include "result/machine.h"

namespace esmark {

// This machine, as far as this process's affinity mask and CPU quota allow.
MachineRecord ReadThisMachine();

// Returns how many threads of this process can compute at once: one for each
// allowed core, within the CPU quota. A thread over the quota gets all of them
// throttled.
int ThreadBudget();

// The same as ThreadBudget(), but no more than OMP_NUM_THREADS. Schedulers and
// pipelines set that to tell a tool its share of a machine.
int ThreadBudgetOfTask();

// A made-up machine, on which tests try what this one is too small for.
struct SyntheticMachine {
  std::string description;  // Such as "pack:2 core:4 pu:2", or hwloc's XML.
  CpuSet allowed;           // Empty is all.
  CpuSet fast;              // If any, the rest are of a slower kind.
  double quota = 0;
};
absl::StatusOr<MachineRecord> ReadMachine(const SyntheticMachine& machine);

}  // namespace esmark

#endif  // ESMARK_HW_TOPOLOGY_H_
