// Identifies the faults that explain a subject's per-layer errors.

#ifndef ESMARK_CONFORMANCE_LAYERWISE_CAUSES_H_
#define ESMARK_CONFORMANCE_LAYERWISE_CAUSES_H_

#include <vector>

#include "absl/status/statusor.h"
#include "conformance/faults/judge_module.h"
#include "conformance/layerwise/local_errors.h"

namespace esmark::internal::conformance {

// Returns the known faults whose signatures are in `local`. With
// `suspects_heads`, also returns each dead or swapped attention head. If a
// layer is over budget, faults are named only if they explain its error.
absl::StatusOr<std::vector<FaultDescription>> FindLocalCauses(
    LocalErrors& local, bool suspects_heads);

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_LAYERWISE_CAUSES_H_
