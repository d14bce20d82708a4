#ifndef ESMARK_REPORT_TEXT_TABLE_H_
#define ESMARK_REPORT_TEXT_TABLE_H_

#include <string>
#include <string_view>
#include <vector>

namespace esmark::report {

// Rows of text, for a terminal or for Markdown. Whatever is in a cell stays
// text.
struct Table {
  // Returns a copy without the columns in which every cell is empty.
  Table WithoutEmptyColumns() const;

  // Both return nothing if there are no rows.
  std::string ToText() const;
  std::string ToMarkdown() const;

  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

// Text that Markdown will show as it is.
std::string EscapeMarkdown(std::string_view text);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_TEXT_TABLE_H_
