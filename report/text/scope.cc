#include "report/text/scope.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text/format.h"
#include "report/text/phrases.h"

namespace esmark::internal::report {
namespace {

void AddUncheckedCases(const Result& result,
                       std::vector<std::string>& caveats) {
  std::vector<std::string> missed;
  std::vector<std::string> waived;
  std::vector<std::string> undecided;
  size_t unsupported = 0;
  for (const CaseRecord& record : result.cases) {
    if (record.status == CaseStatus::kWaived) waived.push_back(record.id);
    if (record.status != CaseStatus::kSkip) continue;
    if (record.required) {
      missed.push_back(record.id);
    } else if (record.inconclusive()) {
      undecided.push_back(record.id);
    } else {
      ++unsupported;
    }
  }
  if (!missed.empty())
    caveats.push_back(absl::StrCat(Counted(missed.size(), "required case"),
                                   " did not run: ", FirstFew(missed), "."));
  if (!waived.empty())
    caveats.push_back(
        absl::StrCat("Failures were waived: ", FirstFew(waived), "."));
  if (!undecided.empty())
    caveats.push_back(absl::StrCat(
        "Comparisons were inconclusive: ", FirstFew(undecided), "."));
  if (unsupported > 0)
    caveats.push_back(absl::StrCat(Counted(unsupported, "optional case"),
                                   " did not apply to the subject."));
}

void AddDisturbedFigures(const Result& result,
                         std::vector<std::string>& caveats) {
  std::set<std::string> ids;
  for (const BenchmarkRecord& record : result.benchmarks) {
    if (!record.spoiled_by.empty()) ids.insert(record.id);
  }
  if (!ids.empty())
    caveats.push_back(
        absl::StrCat("The machine was disturbed while it timed ",
                     FirstFew(std::vector(ids.begin(), ids.end())), "."));
}

}  // namespace

Outcome OutcomeOf(const Result& result) {
  if (result.verdict != Verdict::kPass)
    return result.verdict == Verdict::kFail ? Outcome::kFail
                                            : Outcome::kIncomplete;
  if (result.command == "bench") {
    const bool judged_speed =
        std::ranges::any_of(result.cases, [](const CaseRecord& record) {
          return record.id.starts_with(kSpeedPrefix) &&
                 record.status == CaseStatus::kPass;
        });
    return judged_speed ? Outcome::kPass : Outcome::kMeasured;
  }
  const bool is_whole = DescribeSelection(result.settings).empty() &&
                        std::ranges::count(result.cases, CaseStatus::kWaived,
                                           &CaseRecord::status) == 0;
  return is_whole ? Outcome::kPass : Outcome::kPartialPass;
}

std::string_view Name(Outcome outcome) {
  constexpr std::array kNames = {"pass", "partial pass", "measured",
                                 "incomplete", "fail"};
  return kNames[static_cast<int>(outcome)];
}

std::string Headline(const Result& result) {
  return absl::AsciiStrToUpper(Name(OutcomeOf(result))) +
         DescribeConditions(result.settings);
}

std::string DescribeScope(const Result& result) {
  const Settings& settings = result.settings;
  const std::string selection = DescribeSelection(settings);
  return absl::StrCat(result.command, " ", settings.model,
                      settings.level.empty() ? "" : ", level " + settings.level,
                      selection.empty() ? "" : ", " + selection);
}

std::vector<std::string> Caveats(const Result& result) {
  const Settings& settings = result.settings;
  std::vector<std::string> caveats;
  if (!DescribeSelection(settings).empty())
    caveats.emplace_back("A filter left out part of the suite.");
  if (settings.random_weights)
    caveats.emplace_back("The weights were random, not pretrained.");
  if (settings.open) caveats.emplace_back("Accuracy was not judged.");
  AddUncheckedCases(result, caveats);
  if (!result.blind_spots.empty())
    caveats.push_back(absl::StrCat(
        "In ", settings.precision.name(), ", ",
        Counted(result.blind_spots.size(), "known fault"),
        " might not have shown: ", absl::StrJoin(result.blind_spots, ", "),
        "."));
  AddDisturbedFigures(result, caveats);
  return caveats;
}

}  // namespace esmark::internal::report
