#include "conformance/case.h"

#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/process/interrupt.h"
#include "base/stopwatch.h"
#include "result/verdict.h"

namespace esmark::internal::conformance {
namespace {

absl::StatusOr<Evidence> Collect(const Case& test, Session& session,
                                 bool& required) {
  ABSL_RETURN_IF_ERROR(CheckInterrupt());
  ABSL_ASSIGN_OR_RETURN(const SubjectRecord* subject, session.record());
  required = IsRequired(test.needs, *subject);
  if (required) return test.collect(session);
  return absl::UnimplementedError(absl::StrCat(
      "the subject does not support \"", Name(test.needs.value()), "\""));
}

}  // namespace

CaseRecord RunCase(const Case& test, Session& session, Evidence& evidence) {
  const Stopwatch stopwatch;
  CaseRecord record = {.id = IdFor(test.id, session.launch().model.name),
                       .subject = session.launch().program.label,
                       // The case counts as required until a subject has
                       // started and reported which capabilities it supports.
                       .required = true};
  absl::StatusOr<Evidence> collected = Collect(test, session, record.required);
  record.digest = session.EndCase(collected.status());
  if (collected.ok()) {
    evidence = *std::move(collected);
    RecordChecks(test.judge(evidence, session.criteria()), record);
  } else {
    RecordError(collected.status(), record);
  }
  record.seconds = stopwatch.seconds();
  return record;
}

}  // namespace esmark::internal::conformance
