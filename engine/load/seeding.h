#ifndef ESMARK_ENGINE_LOAD_SEEDING_H_
#define ESMARK_ENGINE_LOAD_SEEDING_H_

#include <cstdint>

#include "engine/models/tensor_spec.h"

namespace esmark {

// Returns the tensor as transformers would initialise it. Its values depend on
// `seed` and its name alone.
HostTensor Initialise(const TensorSpec& spec, uint64_t seed);

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_SEEDING_H_
