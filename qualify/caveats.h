#ifndef ESMARK_QUALIFY_CAVEATS_H_
#define ESMARK_QUALIFY_CAVEATS_H_

#include "result/result.h"

namespace esmark::qualify {

// Sets what a reader of the verdict should know of how it was reached: the
// blind spots, and findings such as "no-goldens" and "other-precision".
// They follow from the other records, and replace any that are there.
void DeriveCaveats(Result& result);

}  // namespace esmark::qualify

#endif  // ESMARK_QUALIFY_CAVEATS_H_
