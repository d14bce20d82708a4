#ifndef ESMARK_QUALIFY_QUALITY_H_
#define ESMARK_QUALIFY_QUALITY_H_

#include <string_view>
#include <vector>

#include "conformance/golden/golden.h"
#include "qualify/bundle.h"

namespace esmark::qualify {

// What `subject` was held to in the run of `result`. Unless that was open, the
// subject's precision must have a budget.
conformance::Criteria CriteriaIn(const Result& result, const ModelRecord& model,
                                 std::string_view subject);

// Returns the figures that follow from the evidence of the cases quality/*.
std::vector<QualityRecord> DeriveQuality(const Bundle& bundle);

// The same for predictions/*.
std::vector<PredictionRecord> DerivePredictions(const Bundle& bundle);

}  // namespace esmark::qualify

#endif  // ESMARK_QUALIFY_QUALITY_H_
