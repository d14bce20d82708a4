#include "conformance/waivers.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/civil_time.h"
#include "absl/types/span.h"
#include "third_party/toml.h"

namespace esmark::internal::conformance {
namespace {

absl::Status ErrorAt(const toml::source_region& place, std::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("line ", place.begin.line, ": ", cause));
}

// Rejects lines with too many dots. Each dot in a key nests a table, and toml++
// frees tables recursively, so deep nesting could overflow the stack.
absl::Status CheckDots(std::string_view text) {
  constexpr int kMaxDotsInLine = 256;
  int number = 0;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    if (std::ranges::count(line, '.') > kMaxDotsInLine) {
      return absl::InvalidArgumentError(
          absl::StrCat("line ", number, ": it has more than the limit of ",
                       kMaxDotsInLine, " dots"));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Waiver> ReadWaiver(const toml::table& table) {
  Waiver waiver;
  for (const auto& [key, node] : table) {
    const std::string text(
        absl::StripAsciiWhitespace(node.value_or(std::string_view())));
    if (absl::EqualsIgnoreCase(key, "id")) {
      waiver.id = text;
    } else if (absl::EqualsIgnoreCase(key, "reason")) {
      waiver.reason = text;
    } else if (absl::EqualsIgnoreCase(key, "expires")) {
      const auto date = node.value<toml::date>();
      waiver.expires = date ? absl::FormatCivilTime(absl::CivilDay(
                                  date->year, date->month, date->day))
                            : text;
    } else {
      return ErrorAt(key.source(),
                     absl::StrCat("unknown key \"", key.str(),
                                  "\"; a waiver has id, reason and expires"));
    }
  }
  if (waiver.id.empty() ||
      waiver.id.find_first_of("*?[{") != std::string::npos) {
    return ErrorAt(table.source(), "a waiver needs the exact id of one case");
  }
  if (waiver.reason.empty())
    return ErrorAt(table.source(), "a waiver needs a reason");
  absl::CivilDay day;
  if (!absl::ParseCivilTime(waiver.expires, &day) ||
      absl::FormatCivilTime(day) != waiver.expires) {
    return ErrorAt(table.source(),
                   "a waiver needs an expiry date, as expires = YYYY-MM-DD");
  }
  return waiver;
}

}  // namespace

absl::StatusOr<std::vector<Waiver>> ParseWaivers(std::string_view text) {
  ABSL_RETURN_IF_ERROR(CheckDots(text));
  toml::table file;
  try {
    file = toml::parse(text);
  } catch (const toml::parse_error& error) {
    return ErrorAt(error.source(),
                   absl::StrCat("not TOML: ", error.description()));
  }
  std::vector<Waiver> waivers;
  for (const auto& [key, node] : file) {
    if (!absl::EqualsIgnoreCase(key, "waiver") || !node.is_array_of_tables()) {
      return ErrorAt(key.source(), "each waiver must start with [[waiver]]");
    }
    for (const toml::node& entry : *node.as_array()) {
      ABSL_ASSIGN_OR_RETURN(waivers.emplace_back(),
                            ReadWaiver(*entry.as_table()));
    }
  }
  return waivers;
}

bool IsInForce(const Waiver& waiver, absl::CivilDay day) {
  absl::CivilDay last;
  return absl::ParseCivilTime(waiver.expires, &last) && day <= last;
}

std::vector<Finding> ApplyWaivers(absl::Span<const Waiver> waivers,
                                  absl::CivilDay today,
                                  absl::Span<CaseRecord> cases) {
  std::vector<Finding> findings;
  for (const Waiver& waiver : waivers) {
    if (!IsInForce(waiver, today)) {
      findings.push_back({"waiver-expired", Severity::kWarning,
                          absl::StrCat("The waiver for ", waiver.id,
                                       " ended on ", waiver.expires, "."),
                          "Fix the fault, or renew the waiver."});
      continue;
    }
    const auto record = std::ranges::find(cases, waiver.id, &CaseRecord::id);
    if (record == cases.end() || !record->failed()) {
      findings.push_back(
          {"waiver-unused", Severity::kWarning,
           absl::StrCat("The waiver for ", waiver.id, " matches no failure."),
           "Check its id, or remove it."});
      continue;
    }
    record->status = CaseStatus::kWaived;
    absl::StrAppend(&record->reason, "; waived until ", waiver.expires, ": ",
                    waiver.reason);
  }
  return findings;
}

}  // namespace esmark::internal::conformance
