// What `esmark report` can write.

#ifndef ESMARK_REPORT_FORMATS_H_
#define ESMARK_REPORT_FORMATS_H_

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "report/analysis/results.h"

namespace esmark::internal::report {

inline constexpr auto kReportFormats = std::to_array<std::string_view>(
    {"html", "junit", "markdown", "csv", "otava", "bencher", "bencher-v1",
     "github", "openmetrics"});

// The format that a file's extension stands for. HTML if there is none.
absl::StatusOr<std::string> FormatOfFile(const std::filesystem::path& file);

// Removes the benchmarks whose ids match none of `globs`. Returns
// InvalidArgument if a glob matches nothing. No globs select everything.
absl::Status SelectBenchmarks(absl::Span<const std::string> globs,
                              std::vector<Result>& results);

// Writes `set`, which has at least one result, in one of kReportFormats.
// `threshold` is the least change of speed that is a change point. What a
// format has to leave out is told in `notices`.
absl::StatusOr<std::string> RenderAs(std::string_view format,
                                     const ResultSet& set, double threshold,
                                     std::vector<std::string>& notices);

inline constexpr std::array<std::string_view, 4> kRankingFormats = {
    "text", "html", "markdown", "csv"};

// Ranks the subjects of `results`. `format` is one of kRankingFormats.
std::string RenderRankings(std::string_view format,
                           absl::Span<const Result> results);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_FORMATS_H_
