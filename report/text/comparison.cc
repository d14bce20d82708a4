#include "report/text/comparison.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "report/text/phrases.h"
#include "report/text/table.h"

namespace esmark::internal::report {
namespace {

// Lists are cut short to stay readable, and to fit in a pull request comment.
constexpr size_t kMostOfAKind = 20;

size_t Count(const Comparison& comparison, Answer answer) {
  return std::ranges::count(
      comparison.benchmarks, answer,
      [](const Comparison::Benchmark& row) { return row.change.answer; });
}

std::string ComparisonHeadline(const Comparison& comparison) {
  std::vector<std::string> parts;
  const auto add = [&](size_t count, std::string_view what) {
    if (count > 0) parts.push_back(absl::StrCat(count, " ", what));
  };
  for (const Answer answer :
       {Answer::kSlower, Answer::kFaster, Answer::kSame, Answer::kInconclusive})
    add(Count(comparison, answer), Name(answer));
  add(comparison.vanished.size(), "vanished");
  add(comparison.stopped_passing.size(), "stopped passing");
  add(comparison.failing.size(), "failing without having passed");
  add(comparison.cases_still_passing, "still passing");
  return absl::StrCat(absl::AsciiStrToUpper(Name(comparison.verdict)), ": ",
                      parts.empty() ? "the results have nothing in common"
                                    : absl::StrJoin(parts, ", "));
}

Table Benchmarks(const Comparison& comparison) {
  Table table = {
      {"Benchmark", "Base", "New", "Answer, and speed of new over base"}};
  for (const auto& [id, unit, base, fresh, change, note] :
       comparison.benchmarks) {
    table.rows.push_back(
        {id, FormatValue(base, unit), FormatValue(fresh, unit),
         absl::StrCat(Describe(change), note.empty() ? "" : "; ", note)});
  }
  return table;
}

Table Notes(const Comparison& comparison) {
  Table table = {{"Also", "What"}};
  const auto add = [&](const char* kind,
                       const std::vector<std::string>& items) {
    for (const std::string& item :
         absl::MakeSpan(items).subspan(0, kMostOfAKind))
      table.rows.push_back({kind, item});
    if (items.size() > kMostOfAKind)
      table.rows.push_back(
          {kind, absl::StrCat("and ", items.size() - kMostOfAKind, " more")});
  };
  std::vector<std::string> errors;
  errors.reserve(comparison.grown_errors.size());
  for (const auto& [id, base, fresh] : comparison.grown_errors) {
    errors.push_back(
        absl::StrFormat("%s: %s from %.2g to %.2g, with a limit of %.2g", id,
                        fresh.metric, base.value, fresh.value, fresh.limit));
  }
  add("stopped passing", comparison.stopped_passing);
  add("vanished", comparison.vanished);
  add("failing", comparison.failing);
  add("error grew", errors);
  add("added", comparison.added);
  add("unlike", comparison.unlike);
  add("software", comparison.other_software);
  return table;
}

std::string Advice(const Comparison& comparison) {
  if (comparison.mixes_commits)
    return "\nA side has runs of several commits, which were taken for one "
           "build.\n`esmark report` finds the changes within a history.\n";
  if (Count(comparison, Answer::kInconclusive) == 0) return "";
  return "\nTo settle what is inconclusive, give a folder of several runs for "
         "each side,\nor interleave the two builds with `esmark bench "
         "--gate --vs OLD`.\n";
}

}  // namespace

std::string RenderComparison(const Comparison& comparison) {
  const std::string notes = Notes(comparison).ToText();
  return absl::StrCat(ComparisonHeadline(comparison), "\n",
                      Benchmarks(comparison).ToText(),
                      notes.empty() ? "" : "\n", notes, Advice(comparison));
}

std::string RenderComparisonMarkdown(const Comparison& comparison) {
  return absl::StrCat("### ", ComparisonHeadline(comparison), "\n",
                      Benchmarks(comparison).ToMarkdown(),
                      Notes(comparison).ToMarkdown(), Advice(comparison));
}

}  // namespace esmark::internal::report
