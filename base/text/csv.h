// Reads CSV as spreadsheets save it, and writes cells that a spreadsheet can
// open without running them as formulas.

#ifndef ESMARK_BASE_TEXT_CSV_H_
#define ESMARK_BASE_TEXT_CSV_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace esmark::internal {

// Splits text into rows of cells. Lines end in LF, CRLF or CR. A cell in double
// quotes may hold separators, line ends and doubled quotes.
class CsvReader {
 public:
  static constexpr size_t kMaxColumns = 1 << 16;

  // `text` must outlive this.
  CsvReader(std::string_view text, char separator, int64_t first_line = 1)
      : rest_(text), separator_(separator), next_line_(first_line) {}

  // Reads the next row that is not empty, and returns false if there is none.
  // Errors are InvalidArgument, and name the line.
  absl::StatusOr<bool> Next(std::vector<std::string>& cells);

  // Returns the number of the line on which the last row read began.
  int64_t line() const { return line_; }

 private:
  absl::Status ReadRow(std::vector<std::string>& cells);
  absl::Status ReadQuoted(std::string& cell);

  std::string_view rest_;
  char separator_;
  int64_t next_line_;
  int64_t line_ = 0;
};

// Removes one line ending from the front of `text`. Returns whether there was
// one.
bool ConsumeLineEnd(std::string_view& text);

// Returns whether a spreadsheet would run `text` as a formula.
bool IsFormula(std::string_view text);

// Returns `text` as a CSV cell, quoted if necessary. Text that a spreadsheet
// would run as a formula gets a leading apostrophe; signed numbers do not.
std::string CsvCell(std::string_view text);

// Like CsvCell(), but for a name. A name that looks like a signed number also
// gets the apostrophe, so that it stays text.
std::string CsvName(std::string_view text);

}  // namespace esmark::internal

#endif  // ESMARK_BASE_TEXT_CSV_H_
