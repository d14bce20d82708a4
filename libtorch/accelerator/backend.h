#ifndef ESMARK_LIBTORCH_ACCELERATOR_BACKEND_H_
#define ESMARK_LIBTORCH_ACCELERATOR_BACKEND_H_

#include <memory>

#include "ATen/core/Tensor.h"
#include "absl/types/span.h"
#include "engine/kernels/backend.h"
#include "libtorch/accelerator/packed_kernels.h"

namespace esmark::internal::accelerator {

// Returns the fast backend for any LibTorch device. Its blocks only enqueue
// asynchronous work: none reads back from the device, and none launches a
// kernel per sequence. Attention uses the first of `kernels` that passes its
// check, or else padded length buckets (see buckets.h).
std::unique_ptr<Backend> NewBackend(const at::TensorOptions& options,
                                    absl::Span<const PackedKernel> kernels,
                                    int threads);

}  // namespace esmark::internal::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_BACKEND_H_
