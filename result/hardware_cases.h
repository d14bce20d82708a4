#ifndef ESMARK_RESULT_HARDWARE_CASES_H_
#define ESMARK_RESULT_HARDWARE_CASES_H_

#include <vector>

#include "result/result.h"

namespace esmark {

// Returns the cases by which the machine itself keeps a run from passing. They
// follow from its other records:
//
// - "health/cuda:N" fails for a GPU that had an uncorrected ECC error or a
//   hardware Xid, or that was lost.
// - "device/all" is missed if a run on all devices could not see some.
//
// A sound machine gets no case. A passed one would let a run that checked
// nothing else pass, and would claim too much for a GPU that reports no errors.
std::vector<CaseRecord> HardwareCasesOf(const Result& result);

}  // namespace esmark

#endif  // ESMARK_RESULT_HARDWARE_CASES_H_
