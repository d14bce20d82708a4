#ifndef ESMARK_HW_TOPOLOGY_H_
#define ESMARK_HW_TOPOLOGY_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace esmark {

// What hwloc sees of a machine.
struct Topology {
  static Topology OfThisMachine();

  // A made-up machine in hwloc's notation, such as "pack:2 core:4 pu:2", of
  // which only the CPUs in the list `allowed`, such as "0-3,8", may be used.
  static absl::StatusOr<Topology> Synthetic(const std::string& description,
                                            const std::string& allowed = "0-");

  std::string cpu_model;
  int packages = 0;
  int cores = 0;
  int hardware_threads = 0;
  int64_t memory_bytes = 0;

  // The cores that have a hardware thread in the affinity mask.
  int allowed_cores = 0;
};

// Returns how many threads can compute at once: one for each allowed core,
// within the CPU quota. A thread over the quota gets all of them throttled.
int ThreadBudget(const Topology& topology, std::optional<double> quota);

// The same for this process.
int ThreadBudget();

}  // namespace esmark

#endif  // ESMARK_HW_TOPOLOGY_H_
