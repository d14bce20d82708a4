#ifndef ESMARK_REPORT_TEXT_LOAD_H_
#define ESMARK_REPORT_TEXT_LOAD_H_

#include "report/text/table.h"
#include "result/benchmark.h"

namespace esmark {

// Latency against load, with a row for each rate that was tried. It has no rows
// for a benchmark that is no search for a peak load.
Table LoadTable(const BenchmarkRecord& record);

}  // namespace esmark

#endif  // ESMARK_REPORT_TEXT_LOAD_H_
