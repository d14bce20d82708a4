#include "base/threads/current_cpu.h"

#include <sched.h>

namespace esmark::internal {

#ifdef __linux__

int CurrentCpu() { return sched_getcpu(); }

bool LeaveCpu(int cpu) {
  if (cpu == kUnknownCpu || cpu != CurrentCpu()) return false;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return false;
  cpu_set_t others = allowed;
  CPU_CLR(cpu, &others);
  // This fails if there is no other CPU.
  if (sched_setaffinity(0, sizeof(others), &others) != 0) return false;
  sched_setaffinity(0, sizeof(allowed), &allowed);
  return true;
}

#else

int CurrentCpu() { return kUnknownCpu; }

bool LeaveCpu(int /*cpu*/) { return false; }

#endif

}  // namespace esmark::internal
