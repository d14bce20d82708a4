#include "report/pages/case_tables.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/format.h"
#include "report/pages/page.h"
#include "report/text/phrases.h"
#include "report/text/table.h"

namespace esmark::internal::report {
namespace {

using Cases = std::vector<const CaseRecord*>;

Json CaseRows(const Result& result, const Cases& cases) {
  Json rows = Json::array();
  for (const CaseRecord* record : cases) {
    std::vector<std::string> checks(record->checks.size());
    std::ranges::transform(record->checks, checks.begin(), DescribeCheck);
    const Check* tightest = TightestCheck(*record);
    rows.push_back({{"id", IdWithSubject(result, *record)},
                    {"status", Name(record->status)},
                    {"share", DescribeShareOfLimit(*record)},
                    {"summary", record->reason.empty() && tightest != nullptr
                                    ? DescribeCheck(*tightest)
                                    : record->reason},
                    {"checks", checks}});
  }
  return rows;
}

// `cases` are sorted, with the nearest to its limit first.
Json ThemeView(const Result& result, std::string_view theme,
               const Cases& cases) {
  return {{"title", TitleOfTheme(theme)},
          {"count", Counted(cases.size(), "case")},
          {"worst", DescribeShareOfLimit(*cases.front())},
          {"cases", CaseRows(result, cases)}};
}

// Returns the themes of the cases that `belongs` accepts, the worst first.
Json ThemesOf(const Result& result, bool (*belongs)(const CaseRecord&)) {
  Cases cases;
  for (const CaseRecord& record : result.cases) {
    if (belongs(record)) cases.push_back(&record);
  }
  std::ranges::stable_sort(cases, std::greater(), [](const CaseRecord* record) {
    return record->failed() && record->checks.empty() ? HUGE_VAL
                                                      : ShareOfLimit(*record);
  });
  std::vector<std::string> order;
  std::map<std::string, Cases> themes;
  for (const CaseRecord* record : cases) {
    const auto [theme, is_new] =
        themes.try_emplace(record->id.substr(0, record->id.find('/')));
    if (is_new) order.push_back(theme->first);
    theme->second.push_back(record);
  }
  Json view = Json::array();
  for (const std::string& theme : order)
    view.push_back(ThemeView(result, theme, themes[theme]));
  return {{"count", Counted(cases.size(), "case")},
          {"themes", std::move(view)}};
}

// Returns the skipped cases that are `required`, or the others, by reason.
Json SkippedByReason(const Result& result, bool required) {
  std::map<std::string, std::vector<std::string>> ids;
  size_t count = 0;
  for (const CaseRecord& record : result.cases) {
    if (record.status != CaseStatus::kSkip || record.required != required)
      continue;
    ids[record.reason].push_back(IdWithSubject(result, record));
    ++count;
  }
  Table table = {{"Reason", "Cases"}};
  for (const auto& [reason, each] : ids)
    table.rows.push_back({reason, absl::StrJoin(each, ", ")});
  return {{"count", Counted(count, "case")}, {"table", TableView(table)}};
}

}  // namespace

std::string TitleOfTheme(std::string_view theme) {
  constexpr auto kTitles =
      std::to_array<std::pair<std::string_view, const char*>>({
          {"checked", "Answers given while being timed"},
          {"consistency", "Outputs that must agree with each other"},
          {"cores", "The same bits on every core"},
          {"device", "Work that must stay on the device"},
          {"family", "Other model classes and file formats"},
          {"fresh", "Inputs that are new in each run"},
          {"invariance", "Independence of batches, order and threads"},
          {"layers", "Each layer on its own input"},
          {"length", "Sequence lengths"},
          {"map", "Models split over devices"},
          {"mask", "Masked tokens"},
          {"operator", "Single operators"},
          {"parity", "Agreement with the fp64 outputs"},
          {"predictions", "A fine-tuned head's predictions"},
          {"published", "Published values"},
          {"quality", "Quality on real proteins"},
          {"soak", "Sustained full load"},
          {"speed", "Speed against a baseline or another build"},
          {"task", "Protein tasks"},
          {"tokenizer", "The tokenizer"},
      });
  const auto* found = std::ranges::find(
      kTitles, theme, [](const auto& entry) { return entry.first; });
  return std::string(found == kTitles.end() ? theme : found->second);
}

std::string DescribeShareOfLimit(const CaseRecord& record) {
  const Check* check = TightestCheck(record);
  if (check == nullptr) return "";
  if (!std::isfinite(check->value)) return "NaN or infinite output";
  if (!(check->limit > 0))
    return check->passed()
               ? "exact"
               : absl::StrFormat("%.3g, where 0 is required", check->value);
  const double share = ShareOfLimit(*check);
  if (share <= 1) return absl::StrFormat("%.0f%% of its limit", 100 * share);
  if (share < 2)
    return absl::StrFormat("%.0f%% over its limit",
                           std::ceil(100 * (share - 1)));
  return absl::StrFormat("%.*f times its limit", share < 10 ? 1 : 0, share);
}

Json CasesView(const Result& result) {
  return {{"failed",
           ThemesOf(result,
                    [](const CaseRecord& record) { return record.failed(); })},
          {"waived", ThemesOf(result,
                              [](const CaseRecord& record) {
                                return record.status == CaseStatus::kWaived;
                              })},
          {"passed", ThemesOf(result,
                              [](const CaseRecord& record) {
                                return record.status == CaseStatus::kPass;
                              })},
          {"missed", SkippedByReason(result, /*required=*/true)},
          {"optional", SkippedByReason(result, /*required=*/false)}};
}

}  // namespace esmark::internal::report
