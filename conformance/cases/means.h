// Judges the mean embeddings of inputs that have no golden.

#ifndef ESMARK_CONFORMANCE_CASES_MEANS_H_
#define ESMARK_CONFORMANCE_CASES_MEANS_H_

#include <vector>

#include "absl/types/span.h"
#include "conformance/case.h"

namespace esmark::internal::conformance {

// Returns the evidence for CheckMeans(). `actual` and `truth` must hold
// Output::kMean for each of `inputs`.
Evidence MeanEvidence(absl::Span<const TokenIds> inputs,
                      absl::Span<const Outputs> actual,
                      absl::Span<const Outputs> truth);

// Returns the largest relative error of a mean, or NaN if there are none.
double WorstMeanError(const Evidence& evidence);

// Checks the worst mean against its budget. Very short proteins get a separate
// check, with the budget of a single token.
std::vector<Check> CheckMeans(const Evidence& evidence,
                              const Criteria& criteria);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CASES_MEANS_H_
