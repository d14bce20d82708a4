// Reports which planted faults a run could have missed. The data is the fault
// matrix, conformance/faults/matrix.json, which records the cases that detect
// each fault at each precision.

#ifndef ESMARK_CONFORMANCE_FAULTS_BLIND_SPOTS_H_
#define ESMARK_CONFORMANCE_FAULTS_BLIND_SPOTS_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "engine/kernels/precision.h"
#include "result/result.h"

namespace esmark::internal::conformance {

// Returns the planted faults that, according to the matrix, none of the judged
// `cases` catches or names at `precision`.
std::vector<std::string> BlindSpots(Precision precision,
                                    absl::Span<const CaseRecord> cases);

// Returns the digest of the 8M budgets with which the matrix was measured.
std::string BudgetsOfMatrix();

// Returns the largest change to the embedding from any fault that no case
// detects at `precision`, as a multiple of the normal rounding error.
double LargestBlindSpot(Precision precision);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_FAULTS_BLIND_SPOTS_H_
