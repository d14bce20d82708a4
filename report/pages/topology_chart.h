#ifndef ESMARK_REPORT_PAGES_TOPOLOGY_CHART_H_
#define ESMARK_REPORT_PAGES_TOPOLOGY_CHART_H_

#include "base/text/json.h"
#include "result/machine.h"

namespace esmark::report {

// Boxes within boxes: packages, NUMA nodes with their accelerators, L3 caches,
// cores and their CPUs. report.html draws them.
Json TopologyChart(const Topology& topology);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_PAGES_TOPOLOGY_CHART_H_
