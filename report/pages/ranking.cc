#include "report/pages/ranking.h"

#include <string>

#include "report/pages/page.h"
#include "report/text/ranking.h"

namespace esmark {

Json RankingsView(absl::Span<const Ranking> rankings) {
  Json view = Json::array();
  for (const Ranking& ranking : rankings) {
    const RankingText text = DescribeRanking(ranking);
    view.push_back({{"title", text.title},
                    {"header", text.table.header},
                    {"rows", text.table.rows},
                    {"notes", text.notes}});
  }
  return view;
}

std::string RenderRankingPage(absl::Span<const Ranking> rankings) {
  return RenderPage("ranking.html", {{"rankings", RankingsView(rankings)}});
}

}  // namespace esmark
