// The sections of a report that show speed against a setting or a load. Each
// has a "title", a "chart", a "note" and a "table" with the same figures.

#ifndef ESMARK_REPORT_PAGES_SWEEP_CHARTS_H_
#define ESMARK_REPORT_PAGES_SWEEP_CHARTS_H_

#include "base/text/json.h"
#include "result/result.h"

namespace esmark::report {

// Returns a section for each sweep of `result`, and one for latency against
// load if that was measured.
Json SweepSections(const Result& result);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_PAGES_SWEEP_CHARTS_H_
