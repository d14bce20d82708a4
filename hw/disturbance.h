// Measures interference with running processes: waiting for a CPU, preemption,
// throttling, and CPU time that went to others.

#ifndef ESMARK_HW_DISTURBANCE_H_
#define ESMARK_HW_DISTURBANCE_H_

#include <sys/types.h>

#include "absl/types/span.h"

namespace esmark::internal {

// Holds cumulative counters. A counter that the system does not report stays
// zero.
struct Disturbance {
  // Reads the counters of `pids`, of the first one's cgroup, and of the CPUs
  // that their threads may use. If `pids` is empty, it reads this process.
  static Disturbance Read(absl::Span<const pid_t> pids = {});

  // Adds what happened between two readings.
  void Add(const Disturbance& before, const Disturbance& after);

  // These describe the processes' threads.
  double running_seconds = 0;
  double waiting_seconds = 0;
  double preemptions = 0;
  double throttled_seconds = 0;  // By a quota.
  // These describe the CPUs, whichever process used them.
  double cpu_seconds = 0;
  double busy_seconds = 0;
  double stolen_seconds = 0;           // By the host of a virtual machine.
  double thermal_throttle_events = 0;  // Thermal throttling events.
};

}  // namespace esmark::internal

#endif  // ESMARK_HW_DISTURBANCE_H_
