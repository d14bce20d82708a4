// Waivers excuse named failures for a limited time. In TOML:
//
//   [[waiver]]
//   id = "length/esm2-8m/2100"
//   reason = "The runtime is limited to 2,048 tokens."
//   expires = 2027-06-30

#ifndef ESMARK_CONFORMANCE_WAIVERS_H_
#define ESMARK_CONFORMANCE_WAIVERS_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/civil_time.h"
#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::conformance {

// Errors give the line and the cause.
absl::StatusOr<std::vector<Waiver>> ParseWaivers(std::string_view text);

// Whether `waiver` covers a run on `day`.
bool IsInForce(const Waiver& waiver, absl::CivilDay day);

// Marks as waived the failures that a waiver in force names. Returns a warning
// for each waiver that has expired or was not needed.
std::vector<Finding> ApplyWaivers(absl::Span<const Waiver> waivers,
                                  absl::CivilDay today,
                                  absl::Span<CaseRecord> cases);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_WAIVERS_H_
