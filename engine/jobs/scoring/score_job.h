// The `score` command, which scores variants against their wild types.

#ifndef ESMARK_ENGINE_JOBS_SCORING_SCORE_JOB_H_
#define ESMARK_ENGINE_JOBS_SCORING_SCORE_JOB_H_

#include <filesystem>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/jobs/job.h"
#include "engine/jobs/pictures.h"
#include "engine/score.h"

namespace esmark::internal::jobs {

struct ScoreJob : Job {
  // If set, only the FASTA record with this id is used as a wild type.
  std::string id;
  // The table of variants. If empty, every single substitution is scored.
  std::filesystem::path table;
  // The column that holds the variants. If empty, DefaultColumns() are tried.
  std::string column;
  // The column that names each row's wild type, if there are several.
  std::string id_column;
  // If set, the scores are compared with the measurements in this column.
  std::string measured;
  ScoreOptions options;
};

// Writes a copy of the table with an added column of scores to `job.out`, where
// "-" means standard output. If `job.out` is an HTML page, `draw` renders a
// heat map instead. Returns a summary of one or more lines.
absl::StatusOr<std::string> RunScoreJob(
    const ScoreJob& job,
    absl::FunctionRef<std::string(const ScorePicture&)> draw);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_SCORING_SCORE_JOB_H_
