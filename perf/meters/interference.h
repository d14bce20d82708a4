// What the rest of the machine did to a figure.

#ifndef ESMARK_PERF_METERS_INTERFERENCE_H_
#define ESMARK_PERF_METERS_INTERFERENCE_H_

#include <map>
#include <string>
#include <vector>

#include "hw/disturbance.h"
#include "hw/gpu/monitor.h"
#include "result/result.h"

namespace esmark::perf {

// For the record of a benchmark whose rounds took `seconds`.
std::map<std::string, double> DisturbanceCounters(const Disturbance& seen,
                                                  double seconds);

// Says what took enough time to spoil the figure. Where the subject is
// `crowded` on purpose, only what comes from outside the system counts.
std::vector<std::string> FindInterference(const Disturbance& seen,
                                          bool crowded);

// Adds the same for the GPUs to `record`. `other_processes` were on one of them
// when the subject was started.
void AddGpuActivity(const GpuActivity& seen, double seconds,
                    int other_processes, BenchmarkRecord& record);

}  // namespace esmark::perf

#endif  // ESMARK_PERF_METERS_INTERFERENCE_H_
