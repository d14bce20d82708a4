#ifndef ESMARK_REPORT_PAGES_SWEEP_CHARTS_H_
#define ESMARK_REPORT_PAGES_SWEEP_CHARTS_H_

#include "base/text/json.h"
#include "result/result.h"

namespace esmark {

// A chart and a table for each sweep in `result`: the batch sizes, and the
// scaling and contention suites. report.html draws them.
Json SweepCharts(const Result& result);

}  // namespace esmark

#endif  // ESMARK_REPORT_PAGES_SWEEP_CHARTS_H_
