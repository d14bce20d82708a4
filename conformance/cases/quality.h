// The case that measures a subject's accuracy in a user's terms. Its
// evidence, and its golden, are:
//   quality/masks  [masks, 2]: the cross entropy at each mask, and 1 if the
//                  residue there was predicted or else 0
//   quality/mean   the whole sketch of each protein's mean embedding
//   scan/masked    as for task/M/mutational-scan

#ifndef ESMARK_CONFORMANCE_CASES_QUALITY_H_
#define ESMARK_CONFORMANCE_CASES_QUALITY_H_

#include <optional>

#include "conformance/case.h"
#include "result/quality.h"

namespace esmark::internal::conformance {

inline constexpr char kQualityCase[] = "quality/{model}";

// Returns the quality figures, leaving the model's and the subject's names
// unset. Returns nullopt if the evidence is missing, has the wrong shape or is
// not finite.
std::optional<QualityRecord> QualityOf(const Evidence& evidence,
                                       const Criteria& criteria);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CASES_QUALITY_H_
