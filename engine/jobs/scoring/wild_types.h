// Reads the wild types that a variant table refers to, and matches the table's
// rows to them.

#ifndef ESMARK_ENGINE_JOBS_SCORING_WILD_TYPES_H_
#define ESMARK_ENGINE_JOBS_SCORING_WILD_TYPES_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "engine/jobs/scoring/score_job.h"
#include "engine/text/variant_table.h"

namespace esmark::internal::jobs {

struct WildType {
  std::string id;
  TokenIds ids;
};

struct WildTypes {
  std::vector<WildType> chosen;
  // The ids of the records that `--id` did not select.
  absl::flat_hash_set<std::string> other_ids;
};

// Reads the FASTA record that `job.id` names, or all records if it is empty.
// Returns InvalidArgument if that leaves no wild type.
absl::StatusOr<WildTypes> ReadWildTypes(const ScoreJob& job);

// Returns the index of the column that names each row's wild type, or -1 if all
// rows belong to a single wild type. Unless `job.id_column` is set, this is the
// only column that holds nothing but record ids. Returns InvalidArgument if
// there are several wild types and no column can be chosen.
absl::StatusOr<int> FindIdColumn(const ScoreJob& job, const VariantTable& table,
                                 const WildTypes& records);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_SCORING_WILD_TYPES_H_
