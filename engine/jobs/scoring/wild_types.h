// The proteins whose variants a table holds.

#ifndef ESMARK_ENGINE_JOBS_SCORING_WILD_TYPES_H_
#define ESMARK_ENGINE_JOBS_SCORING_WILD_TYPES_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "engine/jobs/scoring/score_job.h"
#include "engine/text/variant_table.h"

namespace esmark::jobs {

struct WildType {
  std::string id;
  TokenIds ids;
};

struct WildTypes {
  std::vector<WildType> chosen;
  absl::flat_hash_set<std::string> other_ids;  // Those that `--id` passed over.
};

// Chooses the record that `job.id` names, or else all. There is at least one.
absl::StatusOr<WildTypes> ReadWildTypes(const ScoreJob& job);

// Returns the column that names each row's wild type, or -1 if all rows are of
// the only one. Unless the job names it, it is the one column that holds
// nothing but ids of the records.
absl::StatusOr<int> FindIdColumn(const ScoreJob& job, const VariantTable& table,
                                 const WildTypes& records);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_SCORING_WILD_TYPES_H_
