// From the tensors of a specification to what the packers take.

#ifndef ESMARK_ENGINE_KERNELS_CPU_PACKING_H_
#define ESMARK_ENGINE_KERNELS_CPU_PACKING_H_

#include <cstddef>

#include "absl/types/span.h"
#include "engine/kernels/blocks.h"
#include "engine/kernels/cpu/executor.h"

namespace esmark::cpu {

inline absl::Span<const float> Values(const at::Tensor& tensor) {
  return {tensor.const_data_ptr<float>(), static_cast<size_t>(tensor.numel())};
}

inline int Size(const at::Tensor& tensor, int dimension) {
  return static_cast<int>(tensor.size(dimension));
}

PackedNorm PackNorm(const NormSpec& norm);

PackedLinear PackLinear(const LinearSpec& linear, Format format,
                        Executor& executor);

// Fuses the three projections into one, as HeadLayout describes.
PackedLinear PackQkv(const AttentionSpec& attention, Format format,
                     Executor& executor);

// Packs the output projection, for inputs whose heads are padded.
PackedLinear PackOutput(const AttentionSpec& attention, Format format,
                        Executor& executor);

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_PACKING_H_
