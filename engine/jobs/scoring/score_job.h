#ifndef ESMARK_ENGINE_JOBS_SCORING_SCORE_JOB_H_
#define ESMARK_ENGINE_JOBS_SCORING_SCORE_JOB_H_

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/jobs/job.h"
#include "engine/jobs/pictures.h"
#include "engine/score.h"

namespace esmark::jobs {

inline constexpr std::array<std::string_view, 3> kMethodNames = {
    "masked-marginals", "wild-type-marginals", "pseudo-likelihood"};

struct ScoreJob : Job {
  std::string id;               // If set, only this record is a wild type.
  std::filesystem::path table;  // Empty stands for every single substitution.
  std::string column;           // Of the variants. Empty takes the usual names.
  std::string id_column;  // Of each row's wild type, if there are several.
  std::string measured;   // A column to correlate the scores with.
  ScoreOptions options;
};

// Writes the table again with a column of scores: to standard output if
// `job.out` is "-", or through `draw` if it is a page. Returns lines that say
// what it found.
absl::StatusOr<std::string> RunScoreJob(
    const ScoreJob& job,
    absl::FunctionRef<std::string(const ScorePicture&)> draw);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_SCORING_SCORE_JOB_H_
