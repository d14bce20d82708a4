// What a machine is made of, as the records of a run give it.

#ifndef ESMARK_RESULT_MACHINE_H_
#define ESMARK_RESULT_MACHINE_H_

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace esmark {

// Hardware threads, by the numbers that the system gives them.
using CpuSet = std::set<int>;

struct Core {
  CpuSet cpus;     // Its SMT siblings.
  CpuSet allowed;  // Those of them that are in the affinity mask.
  // What it belongs to, each counted from zero.
  int package = 0;
  int node = 0;
  int l3 = 0;
  int kind = 0;  // On a hybrid CPU, a higher one is faster.
};

// Data caches of one level and size.
struct Cache {
  int level = 0;
  int64_t bytes = 0;
  int count = 0;
};

struct AcceleratorCard {
  std::string bus;        // Such as "0000:3b:00.0".
  std::string model;      // PCI's numbers for vendor and device.
  int node = -1;          // -1 if it is equally near to several.
  bool computes = false;  // False for what may be only a desktop's graphics.
};

struct Topology {
  CpuSet AllowedCpus() const {
    CpuSet cpus;
    for (const Core& core : cores)
      cpus.insert(core.allowed.begin(), core.allowed.end());
    return cpus;
  }

  std::vector<Core> cores;  // Neighbours in the hardware are neighbours here.
  std::vector<Cache> caches;
  std::vector<int64_t> node_bytes;  // The memory of each NUMA node.
  std::vector<AcceleratorCard> accelerators;
  double quota = 0;    // Of the cgroup, in CPUs. Zero is none.
  bool binds = false;  // Whether threads can be bound to CPUs.
};

struct MachineRecord {
  // Rounded up, since each kernel reserves another amount.
  int64_t memory_gibibytes() const { return (memory_bytes >> 30) + 1; }

  std::string host;
  std::string fingerprint;  // Of the CPUs and the memory alone.
  std::string cpu;
  int packages = 0;
  int cores = 0;
  int hardware_threads = 0;
  int64_t memory_bytes = 0;
  int usable_threads = 0;
  Topology topology;
};

}  // namespace esmark

#endif  // ESMARK_RESULT_MACHINE_H_
