#include "perf/scenarios/registry.h"

#include <algorithm>
#include <iterator>
#include <vector>

namespace esmark::internal::perf {

std::vector<Workload> AllWorkloads(const WorkloadContext& context) {
  std::vector<Workload> all;
#define ESMARK_WORKLOADS(name) \
  std::ranges::move(name(context), std::back_inserter(all));
#include "perf/scenarios/registry.inc"
#undef ESMARK_WORKLOADS
  return all;
}

}  // namespace esmark::internal::perf
