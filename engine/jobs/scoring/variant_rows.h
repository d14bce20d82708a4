// Parses the rows of a variant table, and checks them against the wild types.

#ifndef ESMARK_ENGINE_JOBS_SCORING_VARIANT_ROWS_H_
#define ESMARK_ENGINE_JOBS_SCORING_VARIANT_ROWS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/jobs/scoring/score_job.h"
#include "engine/jobs/scoring/wild_types.h"
#include "engine/score.h"
#include "engine/text/variant_table.h"

namespace esmark::internal::jobs {

// The rows of a table that belong to one wild type, as indexes from 0.
struct VariantRows {
  std::vector<size_t> all;
  std::vector<size_t> scored;     // The rows that can be scored.
  std::vector<Variant> variants;  // The variant in each row of `scored`.
};

// Returns the names of the columns that may hold variants for `method`, in
// order of preference.
std::vector<std::string> DefaultColumns(ScoreOptions::Method method);

// Returns the rows for each wild type in `records.chosen`. Returns
// InvalidArgument if a row cannot be scored, unless `job.skip_invalid` is set
// or the row is a stop, a frameshift or the like in HGVS notation. If the rows
// would fit exactly one other offset, the error suggests it.
absl::StatusOr<std::vector<VariantRows>> ReadVariantRows(
    const ScoreJob& job, const VariantTable& table, const WildTypes& records);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_SCORING_VARIANT_ROWS_H_
