// How a ranking is written, in every format.

#ifndef ESMARK_REPORT_RENDER_RANKING_TABLE_H_
#define ESMARK_REPORT_RENDER_RANKING_TABLE_H_

#include <array>
#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "base/text/json.h"
#include "report/analysis/ranking.h"

namespace esmark {

inline constexpr std::array<std::string_view, 4> kRankingFormats = {
    "text", "html", "markdown", "csv"};

// `format` is one of those.
std::string RenderRankings(std::string_view format,
                           absl::Span<const Result> results);

// Whether `result` has several subjects to rank among themselves.
bool HasOwnRanking(const Result& result);

// For the template ranking_section.html.
Json RankingsView(absl::Span<const Result> results);

}  // namespace esmark

#endif  // ESMARK_REPORT_RENDER_RANKING_TABLE_H_
