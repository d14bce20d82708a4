#ifndef ESMARK_PERF_SOAK_H_
#define ESMARK_PERF_SOAK_H_

#include "conformance/case.h"

namespace esmark::perf {

// Keeps the subject under full load for `seconds`. Every batch is new and is
// run twice, so every output is checked against its twin. A sample is checked
// against the reference backend too, and the last batches must not be much
// slower than the first.
conformance::Case SoakCase(double seconds);

}  // namespace esmark::perf

#endif  // ESMARK_PERF_SOAK_H_
