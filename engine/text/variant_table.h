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

namespace esmark::internal {

// Returns whether a cell is empty or marks a missing value, as "NA" does.
bool IsMissing(std::string_view cell);

// A table with a variant in each row. It accepts the forms that people save:
// the separator may be a comma, tab, semicolon or vertical bar, rows may be
// empty, and there may be a title above the header. All errors are
// InvalidArgument, and name the line but not the file.
class VariantTable {
 public:
  static constexpr size_t kMaxBytes = size_t{1} << 30;

  // Receives a row's line number, and its cells, one for each column.
  using Visitor = absl::FunctionRef<absl::Status(
      int64_t line, const std::vector<std::string>& cells)>;

  // Parses `text`, which must outlive the table. `columns` lists the possible
  // names of the variant column, in order of preference. The header is the row
  // that has one of them, and the variant column is the first of them that
  // holds any variants.
  static absl::StatusOr<VariantTable> Parse(
      std::string_view text, absl::Span<const std::string> columns);

  const std::vector<std::string>& header() const { return header_; }
  int variant_column() const { return variant_column_; }

  // Returns the number of non-blank lines above the header.
  int title_lines() const { return title_lines_; }
  std::string_view title() const { return title_; }

  // Returns the cells of a column in the first hundred rows.
  std::vector<std::string> FirstCells(int column) const;

  // Returns the index of the column `name`, or an error unless exactly one
  // matches. An exact match is preferred. Otherwise letter case is ignored, and
  // spaces and hyphens match underscores.
  absl::StatusOr<int> Column(std::string_view name) const;

  absl::Status ForEachRow(Visitor visit) const;

  // Returns a column's numbers, by row. A missing value is NaN.
  absl::StatusOr<std::vector<double>> Numbers(std::string_view column) const;

 private:
  explicit VariantTable(CsvReader rows) : rows_(rows) {}

  // Returns the first of the columns `names` that the table has. If it is not a
  // column of sequences and holds no variants, a later one that does is taken.
  absl::StatusOr<int> ChooseVariantColumn(
      absl::Span<const std::string> names) const;

  CsvReader rows_;  // Positioned after the header.
  std::vector<std::string> header_;
  int variant_column_ = 0;
  int title_lines_ = 0;
  std::string_view title_;
  char separator_ = ',';
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_TEXT_VARIANT_TABLE_H_
