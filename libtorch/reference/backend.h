#ifndef ESMARK_LIBTORCH_REFERENCE_BACKEND_H_
#define ESMARK_LIBTORCH_REFERENCE_BACKEND_H_

#include <memory>

#include "engine/kernels/backend.h"
#include "libtorch/reference/operators.h"

namespace esmark::internal {

// Returns the backend that composes each block from `operators`, one call for
// each step of the block's definition.
std::unique_ptr<Backend> NewReferenceBackend(
    std::unique_ptr<const ReferenceOperators> operators, int threads);

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_REFERENCE_BACKEND_H_
