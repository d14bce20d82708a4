#ifndef ESMARK_CONFORMANCE_FAULTS_BLIND_SPOTS_H_
#define ESMARK_CONFORMANCE_FAULTS_BLIND_SPOTS_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "engine/kernels/precision.h"
#include "result/result.h"

namespace esmark {

// Returns the planted faults that none of the judged `cases` would have caught
// at `precision`, going by conformance/faults/matrix.json.
std::vector<std::string> BlindSpots(Precision precision,
                                    absl::Span<const CaseRecord> cases);

}  // namespace esmark

#endif  // ESMARK_CONFORMANCE_FAULTS_BLIND_SPOTS_H_
