#ifndef ESMARK_QUALIFY_QUALITY_H_
#define ESMARK_QUALIFY_QUALITY_H_

#include <string_view>
#include <vector>

#include "conformance/golden/golden.h"
#include "qualify/bundle.h"

namespace esmark::internal::qualify {

// Returns the criteria by which `subject` was judged in `result`. Unless the
// run used --open, the subject's precision must have a budget.
conformance::Criteria CriteriaIn(const Result& result, const ModelRecord& model,
                                 std::string_view subject);

// Returns the figures derived from the evidence of the quality/* cases.
std::vector<QualityRecord> DeriveQuality(const Bundle& bundle);

// Returns the figures derived from the evidence of the predictions/* cases.
std::vector<PredictionRecord> DerivePredictions(const Bundle& bundle);

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_QUALITY_H_
