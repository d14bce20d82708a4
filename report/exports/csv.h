// Tables with a row for each run, and a column of medians for each benchmark.

#ifndef ESMARK_REPORT_EXPORTS_CSV_H_
#define ESMARK_REPORT_EXPORTS_CSV_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::report {

// Has every run and benchmark. A cell is empty where a run lacks a benchmark.
std::string RenderCsv(absl::Span<const Result> results);

// Has no empty cell, since Apache Otava would reject the file. `results` are
// oldest first. Each benchmark has the columns of the newest run that has it,
// and runs that lack one of those are left out, with a sentence in `notices`.
// Returns InvalidArgument if no run is left.
absl::StatusOr<std::string> RenderOtava(absl::Span<const Result> results,
                                        std::vector<std::string>& notices);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_EXPORTS_CSV_H_
