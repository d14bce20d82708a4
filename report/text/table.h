#ifndef ESMARK_REPORT_TEXT_TABLE_H_
#define ESMARK_REPORT_TEXT_TABLE_H_

#include <string>
#include <string_view>
#include <vector>

namespace esmark::internal::report {

// Rows of text, for a terminal or for Markdown. Cells are escaped, so they
// cannot inject control characters or markup.
struct Table {
  // Returns a copy without the columns in which every cell is empty.
  Table WithoutEmptyColumns() const;

  // Both return nothing if there are no rows.
  std::string ToText() const;
  std::string ToMarkdown() const;

  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

// Escapes `text` so that Markdown displays it literally.
std::string EscapeMarkdown(std::string_view text);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_TEXT_TABLE_H_
