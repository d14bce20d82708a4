// The geometry of the report's pictures. report.html turns it into SVG.

#ifndef ESMARK_REPORT_RENDER_CHARTS_H_
#define ESMARK_REPORT_RENDER_CHARTS_H_

#include "base/json.h"
#include "result/result.h"

namespace esmark {

// A grid of layers by positions, coloured by the error.
Json ErrorMapChart(const ErrorMap& map);

// For each model: every subject's throughput by batch size, and where the first
// subject's time went.
Json BatchCharts(const Result& result);

}  // namespace esmark

#endif  // ESMARK_REPORT_RENDER_CHARTS_H_
