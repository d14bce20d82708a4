#ifndef ESMARK_REPORT_PAGES_DASHBOARD_H_
#define ESMARK_REPORT_PAGES_DASHBOARD_H_

#include <string>

#include "report/analysis/results.h"

namespace esmark::internal::report {

// One page on many results, which needs no network. Shifts below `threshold`
// are not shown as change points.
std::string RenderDashboard(const ResultSet& set, double threshold);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_PAGES_DASHBOARD_H_
