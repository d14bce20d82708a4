#include "report/formats.h"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "report/exports/exports.h"
#include "report/exports/junit.h"
#include "report/exports/markdown.h"
#include "report/pages/dashboard.h"
#include "report/pages/ranking.h"
#include "report/pages/report.h"
#include "report/text/ranking.h"
#include "report/text/table.h"

namespace esmark {

namespace {

// Or a CI system would show a lost result as green.
std::vector<Result> WithErrorsFor(const ResultSet& set) {
  std::vector<Result> results = set.results;
  for (const std::string& file : set.unreadable)
    results.push_back({.command = "report",
                       .started = results.front().started,
                       .cases = {{.id = "unreadable-result", .reason = file}}});
  return results;
}

Table LeftOut(const ResultSet& set) {
  Table table = {{"Left out"}};
  for (const std::string& file : set.unreadable) table.rows.push_back({file});
  return table;
}

}  // namespace

absl::StatusOr<std::string> FormatOfFile(const std::filesystem::path& file) {
  const std::string extension =
      absl::AsciiStrToLower(file.extension().string());
  const Labels formats = {{"", "html"},
                          {".html", "html"},
                          {".htm", "html"},
                          {".xml", "junit"},
                          {".md", "markdown"},
                          {".csv", "csv"},
                          {".prom", "openmetrics"}};
  if (formats.contains(extension)) return formats.at(extension);
  return absl::InvalidArgumentError(
      absl::StrCat(file.string(),
                   ": its extension does not tell the format; give --format"));
}

bool HoldsOneResult(std::string_view format) {
  return format == "bencher" || format == "github";
}

std::string RenderAs(std::string_view format, const ResultSet& set,
                     double threshold) {
  const std::vector<Result>& results = set.results;
  if (format == "junit") return RenderJunit(WithErrorsFor(set));
  if (format == "markdown")
    return RenderMarkdown(results, threshold) + LeftOut(set).ToMarkdown();
  if (format == "csv") return RenderCsv(results);
  if (format == "bencher") return RenderBencher(results.back());
  if (format == "github") return RenderGithub(results.back());
  if (format == "openmetrics") return RenderOpenMetrics(results);
  return results.size() + set.unreadable.size() == 1
             ? RenderHtml(results.front())
             : RenderDashboard(set, threshold);
}

std::string RenderRankings(std::string_view format,
                           absl::Span<const Result> results) {
  const std::vector<Ranking> rankings = Rank(results);
  if (format == "html") return RenderRankingPage(rankings);
  if (format == "csv") return RankingsAsCsv(rankings);
  return RankingsAsText(rankings, /*is_markdown=*/format == "markdown");
}

}  // namespace esmark
