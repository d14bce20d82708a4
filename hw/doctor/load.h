// What the rest of the machine takes away.

#ifndef ESMARK_HW_DOCTOR_LOAD_H_
#define ESMARK_HW_DOCTOR_LOAD_H_

#include <vector>

#include "hw/disturbance.h"
#include "result/result.h"

namespace esmark {

// `throttled` and `busy-machine`, from what was `seen` over a stretch of time.
// Both are warnings. `own_seconds` is the CPU time that the processes under
// watch used themselves.
std::vector<Finding> FindLoad(const Disturbance& seen, double own_seconds);

}  // namespace esmark

#endif  // ESMARK_HW_DOCTOR_LOAD_H_
