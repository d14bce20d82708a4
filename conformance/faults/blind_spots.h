#ifndef ESMARK_CONFORMANCE_FAULTS_BLIND_SPOTS_H_
#define ESMARK_CONFORMANCE_FAULTS_BLIND_SPOTS_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "engine/kernels/precision.h"
#include "result/result.h"

namespace esmark::conformance {

// Returns the planted faults that none of the judged `cases` is known to catch
// or to name at `precision`, going by conformance/faults/matrix.json.
std::vector<std::string> BlindSpots(Precision precision,
                                    absl::Span<const CaseRecord> cases);

// The digest of the budgets of 8M with which that matrix was measured.
std::string BudgetsOfMatrix();

// The most that any fault which no case sees at `precision` moves the
// embedding, as a multiple of what honest rounding does.
double LargestBlindSpot(Precision precision);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_FAULTS_BLIND_SPOTS_H_
