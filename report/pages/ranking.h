#ifndef ESMARK_REPORT_PAGES_RANKING_H_
#define ESMARK_REPORT_PAGES_RANKING_H_

#include <string>

#include "absl/types/span.h"
#include "base/text/json.h"
#include "report/analysis/ranking.h"

namespace esmark::internal::report {

// Returns the view for the template ranking_section.html.
Json RankingsView(absl::Span<const Ranking> rankings);

// Returns a page that has nothing but `rankings`.
std::string RenderRankingPage(absl::Span<const Ranking> rankings);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_PAGES_RANKING_H_
