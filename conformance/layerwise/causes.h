// Names the faults that a subject's local errors hold.

#ifndef ESMARK_CONFORMANCE_LAYERWISE_CAUSES_H_
#define ESMARK_CONFORMANCE_LAYERWISE_CAUSES_H_

#include <vector>

#include "absl/status/statusor.h"
#include "conformance/faults/judge_module.h"
#include "conformance/layerwise/local_errors.h"

namespace esmark::conformance {

// Returns the known faults that are in `local`, and with `suspects_heads` also
// each dead or swapped head. If a layer is over its budget, faults are named
// only if they explain that.
absl::StatusOr<std::vector<FaultDescription>> FindLocalCauses(
    LocalErrors& local, bool suspects_heads);

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_LAYERWISE_CAUSES_H_
