// Records that describe the hardware on which a run took place.

#ifndef ESMARK_RESULT_MACHINE_H_
#define ESMARK_RESULT_MACHINE_H_

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace esmark::internal {

// A set of hardware threads, by the operating system's CPU numbers.
using CpuSet = std::set<int>;

struct Core {
  CpuSet cpus;     // Its SMT siblings.
  CpuSet allowed;  // The siblings that are in the affinity mask.
  // The zero-based indices of the core's package, NUMA node and L3 cache.
  int package = 0;
  int node = 0;
  int l3 = 0;
  int kind = 0;  // On a hybrid CPU, faster cores have a higher value.
};

// Data caches of one level and size.
struct Cache {
  int level = 0;
  int64_t bytes = 0;
  int count = 0;
};

struct AcceleratorCard {
  std::string bus;    // Such as "0000:3b:00.0".
  std::string model;  // The PCI vendor and device ids.
  // The NUMA node, or -1 if the card is equally near to several.
  int node = -1;
  bool computes = false;  // False if the card may be only a display adapter.
};

struct Topology {
  CpuSet AllowedCpus() const {
    CpuSet cpus;
    for (const Core& core : cores)
      cpus.insert(core.allowed.begin(), core.allowed.end());
    return cpus;
  }

  // Ordered so that cores that are close in the hardware are adjacent.
  std::vector<Core> cores;
  std::vector<Cache> caches;
  std::vector<int64_t> node_bytes;  // The memory of each NUMA node.
  std::vector<AcceleratorCard> accelerators;
  double quota = 0;    // The cgroup's CPU quota, in CPUs. Zero means no limit.
  bool binds = false;  // Whether threads can be bound to CPUs.
};

struct MachineRecord {
  // Returns the memory in GiB, rounded up, because the amount that the kernel
  // reserves differs between otherwise identical machines.
  int64_t memory_gibibytes() const { return (memory_bytes >> 30) + 1; }

  std::string host;
  std::string fingerprint;  // Covers only the CPUs and the memory.
  std::string cpu;
  int packages = 0;
  int cores = 0;
  int hardware_threads = 0;
  int64_t memory_bytes = 0;
  int usable_threads = 0;
  Topology topology;
};

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_MACHINE_H_
