// The rules that turn measurements into statuses, and statuses into a verdict.

#ifndef ESMARK_RESULT_VERDICT_H_
#define ESMARK_RESULT_VERDICT_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::internal {

// Stores `checks` in `record`, and derives its status and reason from them. An
// empty list of checks is a failure.
void RecordChecks(std::vector<Check> checks, CaseRecord& record);

// Returns whether `error` means that a subject crashed (Aborted), hung
// (DeadlineExceeded) or gave a bad answer (DataLoss or Unknown). No other error
// can fail a case.
bool BlamesSubject(const absl::Status& error);

// Sets the status and reason of a case that could not be checked because of
// `error`. If BlamesSubject(error), the case fails. Otherwise it is skipped,
// and is also marked as required, so that the run is incomplete. The exception
// is a subject's refusal (Unimplemented), which leaves an optional case
// optional.
void RecordError(const absl::Status& error, CaseRecord& record);

// Returns kFail if any case failed. Otherwise returns kPass if at least one
// case passed and no required case was skipped, and kIncomplete if not.
Verdict DeriveVerdict(absl::Span<const CaseRecord> cases);

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_VERDICT_H_
