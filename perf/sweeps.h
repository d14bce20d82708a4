// The scaling and contention suites, whose points come from the machine.

#ifndef ESMARK_PERF_SWEEPS_H_
#define ESMARK_PERF_SWEEPS_H_

#include <vector>

#include "perf/workload.h"
#include "result/result.h"

namespace esmark {

// The fixed workloads, then those that suit `topology` and the device and
// threads of `settings`. Google Benchmark and `esmark bench` both run these.
std::vector<Workload> AllWorkloads(const Topology& topology,
                                   const Settings& settings);

}  // namespace esmark

#endif  // ESMARK_PERF_SWEEPS_H_
