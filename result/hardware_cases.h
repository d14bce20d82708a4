#ifndef ESMARK_RESULT_HARDWARE_CASES_H_
#define ESMARK_RESULT_HARDWARE_CASES_H_

#include <vector>

#include "result/result.h"

namespace esmark::internal {

// Returns the cases for hardware problems that keep a run from passing. They
// are derived from the other records in `result`:
//
// - "health/cuda:N" fails for a GPU that had an uncorrected ECC error or a
//   hardware Xid, or that was lost.
// - "device/all" is required but skipped if a run on all devices could not
//   see some of the accelerators.
//
// A healthy machine gets no case at all. A passing case would let a run pass
// although it checked nothing else, and would claim too much for a GPU that
// cannot report errors.
std::vector<CaseRecord> HardwareCasesOf(const Result& result);

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_HARDWARE_CASES_H_
