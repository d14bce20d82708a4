#ifndef ESMARK_ENGINE_KERNELS_FAST_BLOCKS_H_
#define ESMARK_ENGINE_KERNELS_FAST_BLOCKS_H_

#include "absl/status/status.h"
#include "engine/kernels/blocks.h"

namespace esmark::internal {

// Returns Unimplemented, with the feature's name, if `block` needs a feature
// that the fast CPU and accelerator backends lack. They implement only what ESM
// needs. The tensors of `block` may be placeholders.
absl::Status CheckFastBackendsImplement(const BlockSpec& block);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_KERNELS_FAST_BLOCKS_H_
