#ifndef ESMARK_ENGINE_LOAD_SEEDING_H_
#define ESMARK_ENGINE_LOAD_SEEDING_H_

#include <cstdint>

#include "engine/models/tensor_spec.h"

namespace esmark::internal {

// Returns a tensor drawn from the distribution that transformers would
// initialise it with. The random draws depend only on `seed` and the tensor's
// name.
HostTensor Initialise(const TensorSpec& spec, uint64_t seed);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_SEEDING_H_
