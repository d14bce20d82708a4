// A subject's outputs must agree with each other. Only the last few roundings
// separate them, in any precision and at any length.

#ifndef ESMARK_CONFORMANCE_CASES_CONSISTENCY_H_
#define ESMARK_CONFORMANCE_CASES_CONSISTENCY_H_

#include <vector>

#include "absl/types/span.h"
#include "conformance/case.h"

namespace esmark::conformance {

// Adds each sequence's Output::kMean to `evidence`, and the mean of its
// Output::kHidden.
void AddOwnMeans(absl::Span<const Outputs> outputs, Evidence& evidence);

void CheckOwnMeans(const Evidence& evidence, const Criteria& criteria,
                   std::vector<Check>& checks);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_CASES_CONSISTENCY_H_
