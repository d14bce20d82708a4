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

namespace esmark::internal::conformance {

// Parses a waiver file. Returns InvalidArgument with the line and the cause if
// it is malformed.
absl::StatusOr<std::vector<Waiver>> ParseWaivers(std::string_view text);

// Returns whether `waiver` is still valid on `day`, which includes its expiry
// date.
bool IsInForce(const Waiver& waiver, absl::CivilDay day);

// Marks as waived each failed case that an unexpired waiver names. Returns a
// warning for each waiver that has expired or was not needed.
std::vector<Finding> ApplyWaivers(absl::Span<const Waiver> waivers,
                                  absl::CivilDay today,
                                  absl::Span<CaseRecord> cases);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_WAIVERS_H_
