// What kept some processes from the CPUs while they worked.

#ifndef ESMARK_HW_DISTURBANCE_H_
#define ESMARK_HW_DISTURBANCE_H_

#include <sys/types.h>

#include "absl/types/span.h"

namespace esmark {

// Running totals. Whatever the system does not tell stays zero.
struct Disturbance {
  // Of `pids`, their cgroup, and the CPUs that their threads may use. Without
  // any, of this process.
  static Disturbance Read(absl::Span<const pid_t> pids = {});

  // Adds what happened between two readings.
  void Add(const Disturbance& before, const Disturbance& after);

  // Of the threads.
  double running_seconds = 0;
  double waiting_seconds = 0;
  double preemptions = 0;
  double throttled_seconds = 0;  // By a quota.
  // Of the CPUs, whoever used them.
  double cpu_seconds = 0;
  double busy_seconds = 0;
  double stolen_seconds = 0;  // By the host of a virtual machine.
  double overheatings = 0;
};

}  // namespace esmark

#endif  // ESMARK_HW_DISTURBANCE_H_
