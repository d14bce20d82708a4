#include "report/text/table.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/text/printable.h"

namespace esmark::internal::report {
namespace {

// Columns are padded to at most this width. A longer cell misaligns only its
// own row.
constexpr size_t kWidestColumn = 48;

}  // namespace

Table Table::WithoutEmptyColumns() const {
  Table kept = {.rows = std::vector<std::vector<std::string>>(rows.size())};
  for (size_t column = 0; column < header.size(); ++column) {
    if (std::ranges::all_of(
            rows, [&](const auto& row) { return row[column].empty(); }))
      continue;
    kept.header.push_back(header[column]);
    for (size_t i = 0; i < rows.size(); ++i)
      kept.rows[i].push_back(rows[i][column]);
  }
  return kept;
}

std::string Table::ToText() const {
  if (rows.empty()) return "";
  std::vector<std::vector<std::string>> all = rows;
  all.insert(all.begin(), header);
  std::vector<size_t> widths(header.size());
  for (std::vector<std::string>& row : all) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Printable(row[i]);
      widths[i] = std::max(widths[i], std::min(row[i].size(), kWidestColumn));
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : all) {
    for (size_t i = 0; i < row.size(); ++i)
      absl::StrAppendFormat(&text, "  %-*s", static_cast<int>(widths[i]),
                            row[i]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += "\n";
  }
  return text;
}

std::string Table::ToMarkdown() const {
  if (rows.empty()) return "";
  const auto line = [](const std::vector<std::string>& cells) {
    return absl::StrCat(
        "| ",
        absl::StrJoin(cells, " | ",
                      [](std::string* out, const std::string& cell) {
                        *out += EscapeMarkdown(cell);
                      }),
        " |\n");
  };
  std::string text = "\n" + line(header) +
                     line(std::vector<std::string>(header.size(), "---"));
  for (const std::vector<std::string>& row : rows) text += line(row);
  return text;
}

std::string EscapeMarkdown(std::string_view text) {
  // GitHub detects mentions and URLs after it has undone escapes, so those are
  // broken up with an invisible word joiner.
  return absl::StrReplaceAll(Printable(text), {{"&", "&amp;"},
                                               {"<", "&lt;"},
                                               {">", "&gt;"},
                                               {"\\", "\\\\"},
                                               {"|", "\\|"},
                                               {"`", "\\`"},
                                               {"*", "\\*"},
                                               {"_", "\\_"},
                                               {"~", "\\~"},
                                               {"[", "\\["},
                                               {"]", "\\]"},
                                               {"$", "\\$"},
                                               {"#", "\\#"},
                                               {"@", "@&NoBreak;"},
                                               {"://", ":&NoBreak;//"},
                                               {"www.", "www&NoBreak;."}});
}

}  // namespace esmark::internal::report
