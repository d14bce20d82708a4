// Checks that a subject's outputs agree with each other. They should differ
// only by the last few roundings, in any precision and at any length.

#ifndef ESMARK_CONFORMANCE_CASES_CONSISTENCY_H_
#define ESMARK_CONFORMANCE_CASES_CONSISTENCY_H_

#include <vector>

#include "absl/types/span.h"
#include "conformance/case.h"

namespace esmark::internal::conformance {

// Adds to `evidence` each sequence's Output::kMean, and the mean computed here
// from its Output::kHidden.
void AddOwnMeans(absl::Span<const Outputs> outputs, Evidence& evidence);

// Appends a check that the two means added by AddOwnMeans() agree.
void CheckOwnMeans(const Evidence& evidence, const Criteria& criteria,
                   std::vector<Check>& checks);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CASES_CONSISTENCY_H_
