// Reads a table's column of experimental measurements, and reports how well the
// model's scores agree with it.

#ifndef ESMARK_ENGINE_JOBS_SCORING_MEASUREMENTS_H_
#define ESMARK_ENGINE_JOBS_SCORING_MEASUREMENTS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/text/variant_table.h"

namespace esmark::internal::jobs {

struct Measurements {
  // Reads `column`, which must hold either numbers or the names of two classes.
  static absl::StatusOr<Measurements> Read(const VariantTable& table,
                                           const std::string& column);

  // Returns lines of text that give Spearman's correlation if the column holds
  // numbers, and the AUROC if it has two classes. `scores[i]` is the score of
  // row `rows[i]`, or NaN if that row has none.
  std::vector<std::string> Agreement(absl::Span<const size_t> rows,
                                     absl::Span<const double> scores) const;

  std::string column;
  std::vector<double> values;  // By row. A missing one is NaN.
  // If the column has exactly two distinct values, these are their names, with
  // the lower one first.
  std::vector<std::string> classes;
  bool has_numbers = true;
};

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_SCORING_MEASUREMENTS_H_
