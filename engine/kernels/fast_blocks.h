#ifndef ESMARK_ENGINE_KERNELS_FAST_BLOCKS_H_
#define ESMARK_ENGINE_KERNELS_FAST_BLOCKS_H_

#include "absl/status/status.h"
#include "engine/kernels/blocks.h"

namespace esmark {

// The fast backends, for CPUs and for accelerators, implement what ESM needs.
// Returns Unimplemented, with the feature's name, if `block` asks for more. Its
// tensors may be placeholders.
absl::Status CheckFastBackendsImplement(const BlockSpec& block);

}  // namespace esmark

#endif  // ESMARK_ENGINE_KERNELS_FAST_BLOCKS_H_
