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

namespace esmark::jobs {

// The rows of a table that belong to one wild type. They count from 0.
struct VariantRows {
  std::vector<size_t> all;
  std::vector<size_t> scored;     // Those that have one of `variants`.
  std::vector<Variant> variants;  // For each of `scored`.
};

// The columns that may hold variants for `method`, the best first.
std::vector<std::string> DefaultColumns(ScoreOptions::Method method);

// Returns the rows of each chosen record. A row that cannot be scored is
// InvalidArgument, unless the job skips those, or it is a stop or the like in
// HGVS notation. If just one other offset would fit, the error says so.
absl::StatusOr<std::vector<VariantRows>> ReadVariantRows(
    const ScoreJob& job, const VariantTable& table, const WildTypes& records);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_SCORING_VARIANT_ROWS_H_
