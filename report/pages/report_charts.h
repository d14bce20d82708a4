// The data of the charts in a report, in the form that its templates expect.

#ifndef ESMARK_REPORT_PAGES_REPORT_CHARTS_H_
#define ESMARK_REPORT_PAGES_REPORT_CHARTS_H_

#include "base/text/json.h"
#include "result/machine.h"
#include "result/result.h"

namespace esmark::internal::report {

// Returns a section for each sweep of `result`, and one for latency against
// load if that was measured. Each has a "title", a "chart", a "note", and a
// "table" with the same figures as the chart.
Json SweepSections(const Result& result);

// Returns a chart of where a subject's errors are over their budgets.
Json ErrorMapChart(const ErrorMap& map);

// Returns a machine as nested boxes: packages, NUMA nodes with their
// accelerators, L3 caches, cores and their CPUs.
Json TopologyChart(const Topology& topology);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_PAGES_REPORT_CHARTS_H_
