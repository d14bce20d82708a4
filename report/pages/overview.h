// The first screen of a report.

#ifndef ESMARK_REPORT_PAGES_OVERVIEW_H_
#define ESMARK_REPORT_PAGES_OVERVIEW_H_

#include "base/text/json.h"
#include "result/result.h"

namespace esmark::internal::report {

// Returns the view for overview.html: the verdict and its scope, what ran on
// what, how fast and how accurate it was, and what to do next.
Json OverviewOf(const Result& result);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_PAGES_OVERVIEW_H_
