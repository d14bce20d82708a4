#include "report/pages/ranking.h"

#include <algorithm>
#include <cstddef>
#include <string>

#include "report/pages/page.h"
#include "report/text/phrases.h"
#include "report/text/ranking.h"

namespace esmark::internal::report {
namespace {

// The unit of RankedSubject::speed.
std::string UnitOfSpeed(const RankedSubject& row) {
  if (row.score) return "tokens/s";
  return row.figures.front()->unit == "s" ? "requests/s"
                                          : row.figures.front()->unit;
}

Json RankingCharts(const Ranking& ranking, const RankingText& text) {
  Json rows = Json::array();
  for (size_t i = 0; i < ranking.subjects.size(); ++i) {
    const RankedSubject& row = ranking.subjects[i];
    if (row.rank == 0) break;
    rows.push_back(
        {{"rank", row.rank},
         {"name", text.names[i]},
         {"precision", PrecisionOf(*row.run, row.subject->label).name()},
         {"value", RoundForChart(row.speed)},
         {"label", FormatValue(row.speed, UnitOfSpeed(row))},
         {"error", RoundForChart(row.embedding_error)}});
  }
  Json charts = Json::array();
  if (rows.empty()) return charts;
  const Json data = {{"rows", rows},
                     {"unit", UnitOfSpeed(ranking.subjects.front())}};
  charts.push_back(ChartView("ranking", "Speed of each subject", data));
  if (std::ranges::any_of(
          rows, [](const Json& row) { return row["error"].get<double>() > 0; }))
    charts.push_back(
        ChartView("speedAgainstError", "Speed against accuracy", data));
  return charts;
}

}  // namespace

Json RankingsView(absl::Span<const Ranking> rankings) {
  Json view = Json::array();
  for (const Ranking& ranking : rankings) {
    const RankingText text = DescribeRanking(ranking);
    view.push_back({{"title", text.title},
                    {"warning", text.warning},
                    {"charts", RankingCharts(ranking, text)},
                    {"table", TableView(text.table)},
                    {"notes", text.notes}});
  }
  return view;
}

std::string RenderRankingPage(absl::Span<const Ranking> rankings) {
  return RenderPage("ranking.html", {{"title", "esmark ranking"},
                                     {"rankings", RankingsView(rankings)}});
}

}  // namespace esmark::internal::report
