// What `esmark report` can write.

#ifndef ESMARK_REPORT_FORMATS_H_
#define ESMARK_REPORT_FORMATS_H_

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "report/analysis/results.h"

namespace esmark {

inline constexpr std::array<std::string_view, 7> kReportFormats = {
    "html", "junit", "markdown", "csv", "bencher", "github", "openmetrics"};

// The format that a file's extension stands for. HTML if there is none.
absl::StatusOr<std::string> FormatOfFile(const std::filesystem::path& file);

// Such a format takes the newest of several results.
bool HoldsOneResult(std::string_view format);

// `set` has a result at least. `threshold` is for change points.
std::string RenderAs(std::string_view format, const ResultSet& set,
                     double threshold);

inline constexpr std::array<std::string_view, 4> kRankingFormats = {
    "text", "html", "markdown", "csv"};

// Ranks the subjects of `results`. `format` is one of kRankingFormats.
std::string RenderRankings(std::string_view format,
                           absl::Span<const Result> results);

}  // namespace esmark

#endif  // ESMARK_REPORT_FORMATS_H_
