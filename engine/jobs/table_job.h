// Runs a job that writes a table, with one or more rows for each record, in
// input order. An output file appears complete or not at all.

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

namespace esmark::internal::jobs {

// What a table job computes.
struct TableTask {
  // Adds a row for the protein at index `protein` in the batch. `cells`
  // excludes the id, and must already be escaped for CSV.
  using AddRow = absl::FunctionRef<absl::Status(
      size_t protein, const std::vector<std::string>& cells)>;
  // Receives the fraction of the current call to `compute` that is done.
  using ShowShare = absl::FunctionRef<void(double)>;

  std::string content;               // Such as "predictions".
  std::string remark;                // Ends the summary.
  std::vector<std::string> columns;  // After "id".
  // If set, a record that contains <mask> is invalid, and this is the message.
  std::string refusal_of_masks;
  std::function<absl::Status(absl::Span<const TokenIds>, AddRow, ShowShare)>
      compute;
};

// Validates the whole input, calls `plan` to learn what to compute, and writes
// the table to `job.out`. Returns a one-line summary.
absl::StatusOr<std::string> RunTableJob(
    const Job& job, LongPolicy long_policy,
    absl::FunctionRef<absl::StatusOr<TableTask>(const Engine&)> plan);

// Formats `value` as a table cell. Returns DataLoss if it is not finite.
absl::StatusOr<std::string> NumberCell(double value);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_TABLE_JOB_H_
