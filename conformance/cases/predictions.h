// The id of the case that checks a fine-tuned head.

#ifndef ESMARK_CONFORMANCE_CASES_PREDICTIONS_H_
#define ESMARK_CONFORMANCE_CASES_PREDICTIONS_H_

#include <optional>
#include <string_view>

#include "conformance/case.h"

namespace esmark::internal::conformance {

inline constexpr char kPredictionsCase[] = "predictions/{model}";

// Summarizes the evidence of kPredictionsCase, leaving the model's and the
// subject's names unset. Returns nullopt if the evidence is unusable.
std::optional<PredictionRecord> PredictionsOf(const Evidence& evidence,
                                              std::string_view problem_type);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CASES_PREDICTIONS_H_
