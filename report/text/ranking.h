// The table and notes of a ranking, which all output formats share.

#ifndef ESMARK_REPORT_TEXT_RANKING_H_
#define ESMARK_REPORT_TEXT_RANKING_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "report/analysis/ranking.h"
#include "report/text/table.h"

namespace esmark::internal::report {

struct RankingText {
  std::string title;
  Table table;  // It has a row for each of Ranking::subjects.
  std::vector<std::string> names;  // A distinct label for each row, for charts.
  std::string warning;  // Set if the subjects ran in different precisions.
  std::vector<std::string> notes;
};

RankingText DescribeRanking(const Ranking& ranking);

// Returns a table for each ranking, for the terminal or in Markdown.
std::string RankingsAsText(absl::Span<const Ranking> rankings,
                           bool is_markdown = false);

// Returns a row for each subject and figure, since the models' columns differ.
std::string RankingsAsCsv(absl::Span<const Ranking> rankings);

// Returns whether `result` has several subjects to rank among themselves.
bool HasOwnRanking(const Result& result);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_TEXT_RANKING_H_
