#ifndef ESMARK_PERF_SOAK_H_
#define ESMARK_PERF_SOAK_H_

#include "conformance/case.h"

namespace esmark::internal::perf {

// Returns a case that keeps the subject under full load for `seconds`. Every
// batch is new and is run twice, and the two outputs are compared. A sample is
// also checked against the reference backend, and the last batches must not be
// much slower than the first.
conformance::Case SoakCase(double seconds);

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_SOAK_H_
