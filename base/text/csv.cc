#include "base/text/csv.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace esmark::internal {
namespace {

bool IsBlank(std::string_view cell) {
  return absl::StripAsciiWhitespace(cell).empty();
}

bool StartsAsFormula(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  return text.size() >= 2 && absl::StrContains("=+-@", text.front());
}

}  // namespace

absl::StatusOr<bool> CsvReader::Next(std::vector<std::string>& cells) {
  while (!rest_.empty()) {
    line_ = next_line_++;
    if (const absl::Status status = ReadRow(cells); !status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("line ", line_, ": ", status.message()));
    }
    if (!std::ranges::all_of(cells, IsBlank)) return true;
  }
  return false;
}

absl::Status CsvReader::ReadRow(std::vector<std::string>& cells) {
  cells.clear();
  const auto ends_cell = [this](char c) {
    return c == separator_ || c == '\n' || c == '\r';
  };
  while (cells.size() < kMaxColumns) {
    std::string& cell = cells.emplace_back();
    const size_t start = rest_.find_first_not_of(' ');
    const bool quoted = start != std::string_view::npos && rest_[start] == '"';
    if (quoted) {
      rest_.remove_prefix(start + 1);
      ABSL_RETURN_IF_ERROR(ReadQuoted(cell));
    }
    const std::string_view plain(rest_.begin(),
                                 std::ranges::find_if(rest_, ends_cell));
    rest_.remove_prefix(plain.size());
    // Without this check, a stray quote would silently swallow every row up to
    // the next quote.
    if (quoted && !IsBlank(plain))
      return absl::InvalidArgumentError(
          "text follows the closing quote of a cell");
    if (!quoted) cell = plain;
    if (rest_.empty() || ConsumeLineEnd(rest_)) return absl::OkStatus();
    rest_.remove_prefix(1);
  }
  return absl::InvalidArgumentError(
      absl::StrCat("it has more than the limit of ", kMaxColumns, " cells"));
}

absl::Status CsvReader::ReadQuoted(std::string& cell) {
  while (!rest_.empty()) {
    if (ConsumeLineEnd(rest_)) {
      cell += '\n';
      ++next_line_;
    } else if (absl::ConsumePrefix(&rest_, "\"\"")) {
      cell += '"';
    } else if (absl::ConsumePrefix(&rest_, "\"")) {
      return absl::OkStatus();
    } else {
      cell += rest_.front();
      rest_.remove_prefix(1);
    }
  }
  return absl::InvalidArgumentError("a quote is never closed");
}

bool ConsumeLineEnd(std::string_view& text) {
  const bool had_return = absl::ConsumePrefix(&text, "\r");
  return absl::ConsumePrefix(&text, "\n") || had_return;
}

bool IsFormula(std::string_view text) {
  double number = 0;
  return StartsAsFormula(text) &&
         !absl::SimpleAtod(absl::StrReplaceAll(text, {{",", "."}}), &number);
}

std::string CsvCell(std::string_view text) {
  std::string cell = absl::StrCat(IsFormula(text) ? "'" : "", text);
  // A spreadsheet may take any of these for the separator.
  const auto is_special = [](char c) {
    return c == ',' || c == ';' || c == '\t' || c == '"' || c == '\r' ||
           c == '\n';
  };
  if (std::ranges::none_of(cell, is_special)) return cell;
  return absl::StrCat("\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
}

std::string CsvName(std::string_view text) {
  return CsvCell(absl::StrCat(StartsAsFormula(text) ? "'" : "", text));
}

}  // namespace esmark::internal
