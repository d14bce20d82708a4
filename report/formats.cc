#include "report/formats.h"

#include <fnmatch.h>

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "report/exports/exports.h"
#include "report/pages/dashboard.h"
#include "report/pages/ranking.h"
#include "report/pages/report.h"
#include "report/text/ranking.h"
#include "report/text/table.h"

namespace esmark::internal::report {

namespace {

// Adds an error for each unreadable result, which a CI system must not show as
// green.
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

absl::Status SelectBenchmarks(absl::Span<const std::string> globs,
                              std::vector<Result>& results) {
  if (globs.empty()) return absl::OkStatus();
  std::set<std::string> unmatched(globs.begin(), globs.end());
  for (Result& result : results) {
    std::erase_if(result.benchmarks, [&](const BenchmarkRecord& record) {
      bool is_selected = false;
      for (const std::string& glob : globs) {
        if (fnmatch(glob.c_str(), record.id.c_str(), 0) != 0) continue;
        is_selected = true;
        unmatched.erase(glob);
      }
      return !is_selected;
    });
  }
  if (unmatched.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("no benchmark matches --filter ", *unmatched.begin(),
                   ". A filter is a glob over ids, such as 'throughput/*'"));
}

absl::StatusOr<std::string> RenderAs(std::string_view format,
                                     const ResultSet& set, double threshold,
                                     std::vector<std::string>& notices) {
  const std::vector<Result>& results = set.results;
  const auto newest = [&]() -> const Result& {
    if (results.size() > 1)
      notices.emplace_back(
          "this format holds one result, so it has the newest");
    return results.back();
  };
  if (format == "junit") return RenderJunit(WithErrorsFor(set));
  if (format == "markdown")
    return RenderMarkdown(results, threshold) + LeftOut(set).ToMarkdown();
  if (format == "csv") return RenderCsv(results);
  if (format == "otava") return RenderOtava(results, notices);
  if (format == "bencher") return RenderBencher(newest(), /*version=*/0);
  if (format == "bencher-v1") return RenderBencher(newest(), /*version=*/1);
  if (format == "github") return RenderGithub(newest());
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

}  // namespace esmark::internal::report
