#ifndef ESMARK_REPORT_EXPORTS_OPENMETRICS_H_
#define ESMARK_REPORT_EXPORTS_OPENMETRICS_H_

#include <string>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::report {

// Writes gauges for Prometheus. Several results get timestamps, for a backfill.
// A single result gets none, since a scraper wants none.
std::string RenderOpenMetrics(absl::Span<const Result> results);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_EXPORTS_OPENMETRICS_H_
