#ifndef ESMARK_ENGINE_TEXT_VARIANT_TABLE_H_
#define ESMARK_ENGINE_TEXT_VARIANT_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/text/csv.h"

namespace esmark {

// Whether a cell is empty, or says NA or the like.
bool IsMissing(std::string_view cell);

// A table with a variant in each row, as people save it: with commas, tabs,
// semicolons or bars, with empty rows, and with a title above its header. Its
// errors are InvalidArgument, and name the line but not the file.
class VariantTable {
 public:
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  // Is shown a row's line, and a cell for each column.
  using Visitor = absl::FunctionRef<absl::Status(
      int64_t line, const std::vector<std::string>& cells)>;

  // The header is the row that has one of `columns`. Of those, the first that
  // holds any variants is taken. `text` must outlive the table.
  static absl::StatusOr<VariantTable> Parse(
      std::string_view text, absl::Span<const std::string> columns);

  const std::vector<std::string>& header() const { return header_; }
  int variant_column() const { return variant_column_; }

  // How many lines with text stand above the header.
  int title_lines() const { return title_lines_; }
  std::string_view title() const { return title_; }

  // The cells of a column in the first hundred rows.
  std::vector<std::string> FirstCells(int column) const;

  // Letter case, and blanks for underscores, matter only between two such
  // columns.
  absl::StatusOr<int> Column(std::string_view name) const;

  absl::Status ForEachRow(Visitor visit) const;

  // A column's numbers, by row. A missing one is NaN.
  absl::StatusOr<std::vector<double>> Numbers(std::string_view column) const;

 private:
  explicit VariantTable(CsvReader rows) : rows_(rows) {}

  CsvReader rows_;  // After the header.
  std::vector<std::string> header_;
  int variant_column_ = 0;
  int title_lines_ = 0;
  std::string_view title_;
  char separator_ = ',';
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_TEXT_VARIANT_TABLE_H_
