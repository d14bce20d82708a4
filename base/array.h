#ifndef ESMARK_BASE_ARRAY_H_
#define ESMARK_BASE_ARRAY_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"

namespace esmark {

// A row-major fp32 tensor that owns its values.
struct Array {
  Array() = default;

  // Creates a tensor of the given shape, filled with zeros.
  explicit Array(std::vector<int64_t> dimensions)
      : shape(std::move(dimensions)),
        values(std::reduce(shape.begin(), shape.end(), int64_t{1},
                           std::multiplies())) {}

  // These treat the array as a matrix: the last dimension gives the columns,
  // and all the others are flattened into rows.
  int64_t columns() const { return shape.empty() ? 1 : shape.back(); }
  int64_t rows() const {
    return values.empty() ? 0 : std::ssize(values) / columns();
  }
  absl::Span<float> row(int64_t index) {
    return absl::MakeSpan(values).subspan(index * columns(), columns());
  }
  absl::Span<const float> row(int64_t index) const {
    return absl::MakeSpan(values).subspan(index * columns(), columns());
  }

  // Returns a copy of `count` rows, starting at row `first`.
  Array Rows(int64_t first, int64_t count) const {
    Array part({count, columns()});
    std::copy_n(values.begin() + first * columns(), part.values.size(),
                part.values.begin());
    return part;
  }

  // Appends the rows of `more`. Unless this array is empty, the two must have
  // the same number of columns.
  void Append(const Array& more) {
    shape = {rows() + more.rows(), more.columns()};
    values.insert(values.end(), more.values.begin(), more.values.end());
  }

  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(values.data()),
            values.size() * sizeof(float)};
  }

  bool operator==(const Array&) const = default;

  std::vector<int64_t> shape;
  std::vector<float> values;
};

using Arrays = std::map<std::string, Array>;

// Returns a shape as text, such as "[3, 320]".
inline std::string FormatShape(absl::Span<const int64_t> shape) {
  return absl::StrCat("[", absl::StrJoin(shape, ", "), "]");
}

}  // namespace esmark

#endif  // ESMARK_BASE_ARRAY_H_
