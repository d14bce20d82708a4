// Judges the mean embeddings of inputs that have no golden.

#ifndef ESMARK_CONFORMANCE_CASES_MEANS_H_
#define ESMARK_CONFORMANCE_CASES_MEANS_H_

#include <vector>

#include "absl/types/span.h"
#include "conformance/case.h"

namespace esmark::conformance {

// `actual` and `truth` have the mean of each of `inputs`.
Evidence MeanEvidence(absl::Span<const TokenIds> inputs,
                      absl::Span<const Outputs> actual,
                      absl::Span<const Outputs> truth);

// Returns the largest relative error of a mean, or NaN if there are none.
double WorstMeanError(const Evidence& evidence);

std::vector<Check> CheckMeans(const Evidence& evidence,
                              const Criteria& criteria);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_CASES_MEANS_H_
