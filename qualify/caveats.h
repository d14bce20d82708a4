#ifndef ESMARK_QUALIFY_CAVEATS_H_
#define ESMARK_QUALIFY_CAVEATS_H_

#include "result/result.h"

namespace esmark::internal::qualify {

// Sets the caveats of the verdict in `result`: its blind spots (known faults
// that the run might have missed), and findings such as "no-goldens" and
// "other-precision". They are derived from the other records, and replace any
// existing ones.
void DeriveCaveats(Result& result);

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_CAVEATS_H_
