#ifndef ESMARK_REPORT_PAGES_ERROR_MAP_CHART_H_
#define ESMARK_REPORT_PAGES_ERROR_MAP_CHART_H_

#include "base/text/json.h"
#include "result/result.h"

namespace esmark::report {

// Returns a chart of where a subject's errors are over their budgets.
Json ErrorMapChart(const ErrorMap& map);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_PAGES_ERROR_MAP_CHART_H_
