#ifndef ESMARK_ENGINE_LOAD_NORMAL_VALUES_H_
#define ESMARK_ENGINE_LOAD_NORMAL_VALUES_H_

#include <cstdint>

#include "absl/types/span.h"

namespace esmark::internal {

// Fills `values` from a normal distribution. Users' results depend on these
// values, so they must never change. They are the bits that PyTorch's normal_()
// gives on x86 with a CPU generator of the same seed.
void FillNormal(absl::Span<float> values, double mean, double deviation,
                uint32_t seed);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_NORMAL_VALUES_H_
