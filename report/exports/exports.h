// Writes results in the formats that other programs read. Where a function
// takes several results, they are ordered from the oldest to the newest.

#ifndef ESMARK_REPORT_EXPORTS_EXPORTS_H_
#define ESMARK_REPORT_EXPORTS_EXPORTS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::internal::report {

// Returns Markdown. It shows a single result in full. For several, it shows the
// change points that are larger than `threshold`, and the latest verdicts.
std::string RenderMarkdown(absl::Span<const Result> results, double threshold);

// Returns JUnit XML. A required case that did not run is written as an error,
// because CI systems take a skip for a success.
std::string RenderJunit(absl::Span<const Result> results);

// Returns a CSV table with a row for each run and a column of medians for each
// benchmark. A cell is empty where a run lacks a benchmark.
std::string RenderCsv(absl::Span<const Result> results);

// Like RenderCsv(), but without any empty cell, which would make Apache Otava
// reject the file. Each benchmark has the columns of the newest run that has
// it. Runs that lack one of those are left out, with a sentence in `notices`.
// Returns InvalidArgument if no run is left.
absl::StatusOr<std::string> RenderOtava(absl::Span<const Result> results,
                                        std::vector<std::string>& notices);

// Writes gauges for Prometheus. Several results get timestamps, for a backfill.
// A single result gets none, since a scraper wants none.
std::string RenderOpenMetrics(absl::Span<const Result> results);

// Writes the Bencher Metric Format, in `version` 0 or 1. A Bencher project
// accepts only one of them. Both have the same names and values.
std::string RenderBencher(const Result& result, int version);

// Writes the format customBiggerIsBetter of github-action-benchmark. A file has
// one direction, so times become rates.
std::string RenderGithub(const Result& result);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_EXPORTS_EXPORTS_H_
