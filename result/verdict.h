// The rules that turn measurements into statuses, and statuses into a verdict.

#ifndef ESMARK_RESULT_VERDICT_H_
#define ESMARK_RESULT_VERDICT_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "result/result.h"

namespace esmark {

// Sets `record`'s checks, and its status and reason from them. Having no checks
// is a failure.
void RecordChecks(std::vector<Check> checks, CaseRecord& record);

// Sets the status and reason of a case that `error` kept from being checked.
// Aborted is a crash, and DeadlineExceeded a timeout. A refusal (Unimplemented)
// is a skip. So is what is no fault of the subject's (Unavailable, Cancelled,
// Internal, ResourceExhausted), but that makes even an optional case required.
// Anything else is a failure.
void RecordError(const absl::Status& error, CaseRecord& record);

// Any failure gives kFail. Otherwise a pass needs at least one passed case, and
// no required case skipped.
Verdict DeriveVerdict(absl::Span<const CaseRecord> cases);

}  // namespace esmark

#endif  // ESMARK_RESULT_VERDICT_H_
