#include "engine/text/variant_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "engine/text/notation.h"

namespace esmark::internal {
namespace {

constexpr int kMaxTitleLines = 100;
constexpr int kSampledRows = 100;
constexpr size_t kMaxHeaderBytes = 1 << 20;

std::string Folded(std::string_view name) {
  return absl::StrReplaceAll(
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(name)),
      {{" ", "_"}, {"-", "_"}});
}

bool HasColumn(absl::Span<const std::string> cells, std::string_view name) {
  return absl::c_any_of(cells,
                        [folded = Folded(name)](const std::string& cell) {
                          return Folded(cell) == folded;
                        });
}

bool NamesAny(absl::Span<const std::string> cells,
              absl::Span<const std::string> columns) {
  return absl::c_any_of(
      columns, [&](const std::string& name) { return HasColumn(cells, name); });
}

bool IsWildType(std::string_view cell) {
  const absl::StatusOr<NamedVariant> name = ParseVariantName(cell);
  return name.ok() && name->mutations.empty();
}

bool LooksLikeVariant(std::string_view cell) {
  constexpr size_t kLongestWord = 20;
  return ParseVariantName(cell).ok() ||
         (cell.size() > kLongestWord &&
          std::ranges::all_of(cell, absl::ascii_isupper));
}

absl::Status CheckIsText(std::string_view text) {
  if (absl::StrContains(text.substr(0, 1024), '\0')) {
    return absl::InvalidArgumentError(
        "line 1: this is not plain text; save the table as CSV in UTF-8");
  }
  return absl::OkStatus();
}

// A line that may be the table's header.
struct Header {
  // Ranks the candidates. A title or a data row may also contain a column's
  // name, but it has no variants beneath it. If that does not decide, the line
  // with more cells wins, since a title has fewer.
  std::pair<bool, size_t> merit() const { return {heads_variants, columns}; }

  std::string_view text;  // From its line to the end of the table.
  char separator = ',';
  int64_t line = 0;
  int title_lines = 0;
  // The number of named columns, or zero if this line is not a header.
  size_t columns = 0;
  bool heads_variants = false;
};

// Fills in the remaining fields of `header`, assuming that its line is the
// header.
Header Examine(Header header, absl::Span<const std::string> columns) {
  CsvReader reader(header.text.substr(0, kMaxHeaderBytes), header.separator);
  std::vector<std::string> names;
  if (!reader.Next(names).value_or(false) || !NamesAny(names, columns))
    return {};
  header.columns = names.size() - std::ranges::count(names, "");
  // Look for a variant beneath the header. The first rows may be invalid, and
  // the header may be repeated, so look past those. A different header shows
  // that this line was a title.
  std::vector<std::string> cells;
  for (int row = 0; row < kSampledRows && reader.Next(cells).value_or(false);
       ++row) {
    for (size_t i = 0; i < std::min(names.size(), cells.size()); ++i)
      header.heads_variants |=
          HasColumn(columns, names[i]) && LooksLikeVariant(cells[i]);
    if (header.heads_variants || cells.size() > names.size() ||
        (cells != names && NamesAny(cells, columns)) ||
        (cells == names && row == 0))
      break;
  }
  return header;
}

Header FindHeader(std::string_view text,
                  absl::Span<const std::string> columns) {
  Header best;
  int title_lines = 0;
  for (int64_t line = 1;
       !text.empty() && title_lines <= kMaxTitleLines && !best.heads_variants;
       ++line) {
    const std::string_view head = text.substr(0, kMaxHeaderBytes);
    const size_t length = std::min(head.find_first_of("\r\n"), head.size());
    if (length == kMaxHeaderBytes) break;
    if (head.substr(0, length).find_first_not_of(" \t,;|\"") !=
        std::string_view::npos) {
      for (const char separator : {',', '\t', ';', '|'}) {
        const Header header =
            Examine({text, separator, line, title_lines}, columns);
        if (header.merit() > best.merit()) best = header;
      }
      ++title_lines;
    }
    text.remove_prefix(length);
    ConsumeLineEnd(text);
  }
  return best;
}

}  // namespace

bool IsMissing(std::string_view cell) {
  constexpr std::array kWords = {"",     "-",       "na",    "n/a",    "n.a.",
                                 "nan",  "nd",      "n.d.",  "null",   "none",
                                 "#n/a", "#div/0!", "#num!", "#value!"};
  return absl::c_linear_search(
      kWords, absl::AsciiStrToLower(absl::StripAsciiWhitespace(cell)));
}

absl::StatusOr<VariantTable> VariantTable::Parse(
    std::string_view text, absl::Span<const std::string> columns) {
  ABSL_RETURN_IF_ERROR(CheckIsText(text));
  if (absl::StripAsciiWhitespace(text).empty())
    return absl::InvalidArgumentError("it is empty");
  const Header found = FindHeader(absl::StripPrefix(text, "\ufeff"), columns);
  if (found.columns == 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "no header has a column named ", absl::StrJoin(columns, " or "),
        "; add a header, or name the variants' column with --column"));
  }
  VariantTable table(CsvReader(found.text, found.separator, found.line));
  table.title_lines_ = found.title_lines;
  table.title_ = text.substr(0, found.text.data() - text.data());
  table.separator_ = found.separator;
  ABSL_RETURN_IF_ERROR(table.rows_.Next(table.header_).status());
  ABSL_ASSIGN_OR_RETURN(table.variant_column_,
                        table.ChooseVariantColumn(columns));
  return table;
}

absl::StatusOr<int> VariantTable::ChooseVariantColumn(
    absl::Span<const std::string> names) const {
  const auto is_mutant = [](const std::string& cell) {
    return LooksLikeVariant(cell) && !IsWildType(cell);
  };
  std::optional<int> first;
  for (const std::string& name : names) {
    if (!HasColumn(header_, name)) continue;
    ABSL_ASSIGN_OR_RETURN(const int index, Column(name));
    // A column of sequences is used as it is. Another one, such as "mutation",
    // may turn out to hold only the new residue.
    if ((!first && absl::StrContains(name, "sequence")) ||
        absl::c_any_of(FirstCells(index), is_mutant))
      return index;
    first = first.value_or(index);
  }
  if (first) return *first;
  return Column(names.front());
}

std::vector<std::string> VariantTable::FirstCells(int column) const {
  std::vector<std::string> first;
  ForEachRow([&](int64_t /*line*/, const std::vector<std::string>& cells) {
    first.push_back(cells[column]);
    return first.size() < kSampledRows ? absl::OkStatus()
                                       : absl::CancelledError();
  }).IgnoreError();
  return first;
}

absl::StatusOr<int> VariantTable::Column(std::string_view name) const {
  std::vector<int> matches;
  const bool exact = absl::c_linear_search(header_, name);
  for (int i = 0; i < std::ssize(header_); ++i) {
    if (exact ? header_[i] == name : Folded(header_[i]) == Folded(name))
      matches.push_back(i);
  }
  if (matches.size() == 1) return matches.front();
  return absl::InvalidArgumentError(absl::StrFormat(
      "line %d: the header has %s column named %s; it has %.400s", rows_.line(),
      matches.empty() ? "no" : "more than one", name,
      absl::StrJoin(header_, ", ")));
}

absl::Status VariantTable::ForEachRow(Visitor visit) const {
  CsvReader rows = rows_;
  for (std::vector<std::string> cells;;) {
    ABSL_ASSIGN_OR_RETURN(const bool more, rows.Next(cells));
    if (!more) return absl::OkStatus();
    while (cells.size() > header_.size() &&
           absl::StripAsciiWhitespace(cells.back()).empty())
      cells.pop_back();
    if (cells.size() > header_.size()) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "line %d has %d cells, but the header has %d; quote a cell that "
          "holds the separator, and in R set row.names=FALSE",
          rows.line(), cells.size(), header_.size()));
    }
    cells.resize(header_.size());
    ABSL_RETURN_IF_ERROR(visit(rows.line(), cells));
  }
}

absl::StatusOr<std::vector<double>> VariantTable::Numbers(
    std::string_view column) const {
  ABSL_ASSIGN_OR_RETURN(const int index, Column(column));
  std::vector<double> numbers;
  bool points = false;
  bool commas = false;
  bool marks_may_group = true;  // As in 1,234 or 1.234.
  std::string marked_cell;
  bool ends_in_zero = false;
  std::optional<double> largest_whole;
  ABSL_RETURN_IF_ERROR(ForEachRow([&](int64_t line,
                                      const std::vector<std::string>& cells) {
    const std::string_view cell = absl::StripAsciiWhitespace(cells[index]);
    double& number =
        numbers.emplace_back(std::numeric_limits<double>::quiet_NaN());
    if (IsMissing(cell)) return absl::OkStatus();
    const size_t mark = cell.find_first_of(".,");
    points |= absl::StrContains(cell, '.');
    commas |= absl::StrContains(cell, ',');
    if (!(points && commas) &&
        absl::SimpleAtod(
            absl::StrReplaceAll(cell, {{",", "."}, {"\u2212", "-"}}),
            &number)) {
      if (mark == std::string_view::npos) {
        largest_whole = std::max(largest_whole.value_or(0), std::abs(number));
      } else {
        marks_may_group &= cell.size() - mark == 4 && std::abs(number) >= 1 &&
                           std::abs(number) < 1000;
        if (marked_cell.empty()) marked_cell = cell;
        ends_in_zero |= cell.ends_with('0');
      }
      return absl::OkStatus();
    }
    return absl::InvalidArgumentError(absl::StrFormat(
        "line %d: \"%.40s\" in column %s is not a plain number%s", line, cell,
        column,
        points && commas ? "; the column mixes points and commas"
                         : "; write NA to leave it out"));
  }));
  // Decide whether points may be thousands separators. A program that kept the
  // trailing zeros of the decimal 1.200 would also write 950 as 950.000. And in
  // locales where a point separates thousands, spreadsheets save with
  // semicolons.
  const bool points_are_doubtful =
      largest_whole >= 10 && (ends_in_zero || separator_ == ';');
  if (marks_may_group && largest_whole &&
      (commas || (points && points_are_doubtful))) {
    return absl::InvalidArgumentError(
        absl::StrCat("column ", column, " is ambiguous: ", marked_cell,
                     " may have decimals, or may be in the thousands. In the "
                     "first case, write the column's whole numbers with a "
                     "decimal too. In the second, remove the ",
                     commas ? "commas" : "points"));
  }
  return numbers;
}

}  // namespace esmark::internal
