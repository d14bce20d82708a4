#include "result/verdict.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "base/text/flag_names.h"

namespace esmark::internal {

void RecordChecks(std::vector<Check> checks, CaseRecord& record) {
  record.checks = std::move(checks);
  const auto failed = std::ranges::find_if_not(record.checks, &Check::passed);
  record.status = CaseStatus::kFail;
  if (record.checks.empty()) {
    record.reason = "nothing was checked";
  } else if (failed == record.checks.end()) {
    record.status = CaseStatus::kPass;
  } else if (!std::isfinite(failed->value)) {
    record.reason =
        absl::StrCat(failed->metric, ": the output holds NaN or an infinity");
  } else {
    record.reason =
        absl::StrFormat("%s is %.2g, over its limit of %.2g", failed->metric,
                        failed->value, failed->limit);
  }
}

bool BlamesSubject(const absl::Status& error) {
  return absl::IsAborted(error) || absl::IsDeadlineExceeded(error) ||
         absl::IsDataLoss(error) || absl::IsUnknown(error);
}

void RecordError(const absl::Status& error, CaseRecord& record) {
  record.reason = WithFlagNames(error.message());
  if (BlamesSubject(error)) {
    record.status = absl::IsAborted(error)            ? CaseStatus::kCrash
                    : absl::IsDeadlineExceeded(error) ? CaseStatus::kTimeout
                                                      : CaseStatus::kFail;
    return;
  }
  record.status = CaseStatus::kSkip;
  if (!absl::IsUnimplemented(error)) record.required = true;
}

Verdict DeriveVerdict(absl::Span<const CaseRecord> cases) {
  bool passed_any = false;
  bool missed_any = false;
  for (const CaseRecord& record : cases) {
    if (record.failed()) return Verdict::kFail;
    passed_any |= record.status == CaseStatus::kPass;
    missed_any |= record.missed();
  }
  return passed_any && !missed_any ? Verdict::kPass : Verdict::kIncomplete;
}

}  // namespace esmark::internal
