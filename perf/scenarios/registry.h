#ifndef ESMARK_PERF_SCENARIOS_REGISTRY_H_
#define ESMARK_PERF_SCENARIOS_REGISTRY_H_

#include <vector>

#include "perf/workload.h"

namespace esmark::internal::perf {

// Returns the workloads of every scenario. Google Benchmark and `esmark bench`
// both run these.
std::vector<Workload> AllWorkloads(const WorkloadContext& context);

#define ESMARK_WORKLOADS(name) \
  std::vector<Workload> name(const WorkloadContext& context);
#include "perf/scenarios/registry.inc"
#undef ESMARK_WORKLOADS

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_SCENARIOS_REGISTRY_H_
