// Runs a job that writes a table, with rows for each record in the order of the
// input. The table appears whole or not at all.

#ifndef ESMARK_ENGINE_JOBS_TABLE_JOB_H_
#define ESMARK_ENGINE_JOBS_TABLE_JOB_H_

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/engine.h"
#include "engine/jobs/input/long_proteins.h"
#include "engine/jobs/job.h"

namespace esmark::jobs {

struct TableTask {
  // Takes a row of the protein with this index, without the id. Its cells must
  // be ready for CSV.
  using AddRow = absl::FunctionRef<absl::Status(
      size_t protein, const std::vector<std::string>& cells)>;
  // Is told what share of one call to `compute` is done.
  using ShowShare = absl::FunctionRef<void(double)>;

  std::string content;               // Such as "predictions".
  std::string remark;                // Ends the summary.
  std::vector<std::string> columns;  // After "id".
  // If set, a record with <mask> is a bad one, for this reason.
  std::string refusal_of_masks;
  std::function<absl::Status(absl::Span<const TokenIds>, AddRow, ShowShare)>
      compute;
};

// Checks all input, and has `plan` say what to compute. Returns a line that
// says what it wrote.
absl::StatusOr<std::string> RunTableJob(
    const Job& job, LongPolicy long_policy,
    absl::FunctionRef<absl::StatusOr<TableTask>(const Engine&)> plan);

// Returns `value` as a cell. One that is not finite is DataLoss.
absl::StatusOr<std::string> NumberCell(double value);

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_TABLE_JOB_H_
