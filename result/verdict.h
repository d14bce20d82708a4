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

// Whether `error` is a subject's crash (Aborted), hang (DeadlineExceeded) or
// bad answer (DataLoss or Unknown). Nothing else can fail a case.
bool BlamesSubject(const absl::Status& error);

// Sets the status and reason of a case that `error` kept from being checked.
// If that does not blame the subject, the case is skipped. Unless the subject
// refused (Unimplemented), even an optional case then becomes required.
void RecordError(const absl::Status& error, CaseRecord& record);

// Any failure gives kFail. Otherwise a pass needs at least one passed case, and
// no required case skipped.
Verdict DeriveVerdict(absl::Span<const CaseRecord> cases);

}  // namespace esmark

#endif  // ESMARK_RESULT_VERDICT_H_
