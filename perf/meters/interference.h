// Detects interference with a benchmark from the rest of the machine, such as
// steal time, CPU quotas and thermal throttling.

#ifndef ESMARK_PERF_METERS_INTERFERENCE_H_
#define ESMARK_PERF_METERS_INTERFERENCE_H_

#include <map>
#include <string>
#include <vector>

#include "hw/disturbance.h"
#include "hw/gpu/monitor.h"
#include "result/result.h"

namespace esmark::internal::perf {

// Returns the interference counters for the record of a benchmark whose rounds
// took `seconds`.
std::map<std::string, double> DisturbanceCounters(const Disturbance& seen,
                                                  double seconds);

// Returns the causes of interference that were large enough to distort the
// measurement. If the subject is `crowded` on purpose, the CPU quota and
// waiting for a CPU are not counted.
std::vector<std::string> FindInterference(const Disturbance& seen,
                                          bool crowded);

// Adds the GPUs' counters and causes of interference to `record`.
// `other_processes` is how many other processes were on a GPU when the subject
// was started.
void AddGpuActivity(const GpuActivity& seen, double seconds,
                    int other_processes, BenchmarkRecord& record);

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_METERS_INTERFERENCE_H_
