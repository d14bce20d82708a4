// Helpers for downstream tasks that use the logits at masked residues.

#ifndef ESMARK_CONFORMANCE_CASES_TASKS_H_
#define ESMARK_CONFORMANCE_CASES_TASKS_H_

#include <cstdint>

#include "absl/types/span.h"
#include "base/array.h"
#include "engine/outputs.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal::conformance {

// Returns the logits at every mask of `sequences`, in order, with the shape
// [masks, logits].
Array LogitsAtMasks(absl::Span<const TokenIds> sequences,
                    absl::Span<const Outputs> outputs);

// Returns whether `answer` is the token with the largest logit.
bool Predicts(absl::Span<const float> logits, int32_t answer);

// Returns Spearman's correlation of two masked-marginal scans. Each has a row
// of logits for each residue of `wild_type`.
double ScanCorrelation(const Array& actual, const Array& truth,
                       const TokenIds& wild_type);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_CASES_TASKS_H_
