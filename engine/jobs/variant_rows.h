#ifndef ESMARK_ENGINE_JOBS_VARIANT_ROWS_H_
#define ESMARK_ENGINE_JOBS_VARIANT_ROWS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/jobs/job.h"
#include "engine/score.h"
#include "engine/text/variant_table.h"

namespace esmark {

// The variants of a table's rows.
struct VariantRows {
  std::vector<Variant> variants;
  std::vector<bool> scored;  // By row: whether it has one of them.
};

// The columns that may hold variants for `method`, the best first.
std::vector<std::string> DefaultColumns(ScoreOptions::Method method);

// A row that cannot be scored is InvalidArgument, unless the job skips those.
// If another offset would fit, the error says so.
absl::StatusOr<VariantRows> ReadVariantRows(const VariantTable& table,
                                            const TokenIds& wild_type,
                                            const ScoreOptions& options,
                                            const Job& job);

}  // namespace esmark

#endif  // ESMARK_ENGINE_JOBS_VARIANT_ROWS_H_
