// Detects CPU time lost to throttling, to the hypervisor or to other processes.

#ifndef ESMARK_HW_DOCTOR_LOAD_H_
#define ESMARK_HW_DOCTOR_LOAD_H_

#include <vector>

#include "hw/disturbance.h"
#include "result/result.h"

namespace esmark {

// Returns the `throttled` and `busy-machine` findings for the interference
// `seen` over an interval. Both are warnings. `own_seconds` is the CPU time
// that the watched processes used themselves.
std::vector<Finding> FindLoad(const Disturbance& seen, double own_seconds);

}  // namespace esmark

#endif  // ESMARK_HW_DOCTOR_LOAD_H_
