// Figures for other dashboards. Several results are oldest first.

#ifndef ESMARK_REPORT_EXPORTS_EXPORTS_H_
#define ESMARK_REPORT_EXPORTS_EXPORTS_H_

#include <string>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark {

// A row for each run and a column for each benchmark, as Apache Otava reads
// them.
std::string RenderCsv(absl::Span<const Result> results);

// The Bencher Metric Format.
std::string RenderBencher(const Result& result);

// For github-action-benchmark's customBiggerIsBetter. A file has one direction,
// so times become rates.
std::string RenderGithub(const Result& result);

// Several results get timestamps, for a backfill. One gets none, since a
// scraper wants none.
std::string RenderOpenMetrics(absl::Span<const Result> results);

}  // namespace esmark

#endif  // ESMARK_REPORT_EXPORTS_EXPORTS_H_
