// A table's measured column, and how well scores agree with it.

#ifndef ESMARK_ENGINE_JOBS_SCORING_MEASUREMENTS_H_
#define ESMARK_ENGINE_JOBS_SCORING_MEASUREMENTS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/text/variant_table.h"

namespace esmark::jobs {

struct Measurements {
  // The column holds numbers, or else the names of two classes.
  static absl::StatusOr<Measurements> Read(const VariantTable& table,
                                           const std::string& column);

  // Returns lines with Spearman's correlation for numbers, and with the AUROC
  // if there are two classes. `scores` has one for each of `rows`, or else NaN.
  std::vector<std::string> Agreement(absl::Span<const size_t> rows,
                                     absl::Span<const double> scores) const;

  std::string column;
  std::vector<double> values;  // By row. A missing one is NaN.
  // If there are just two values, the names of the lower and the higher.
  std::vector<std::string> classes;
  bool has_numbers = true;
};

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_SCORING_MEASUREMENTS_H_
