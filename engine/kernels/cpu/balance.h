// Rescales the channels between one layer and the next, so that fixed-point
// matmuls lose less accuracy to outliers.
//
// Multiplying one channel of the activations by a factor, and dividing the
// weights that read it by the same factor, does not change the model. Floating
// point is insensitive to such factors. But fixed point has one quantization
// scale for all of a token's channels, and one for all of an output's weights,
// so an outlier on either side leaves few significant bits for the other
// channels. Balancing undoes such factors. It needs no calibration data, and
// its factors are powers of two, so it adds no rounding error.

#ifndef ESMARK_ENGINE_KERNELS_CPU_BALANCE_H_
#define ESMARK_ENGINE_KERNELS_CPU_BALANCE_H_

#include <vector>

#include "absl/types/span.h"
#include "engine/kernels/cpu/executor.h"
#include "engine/kernels/cpu/weights.h"

namespace esmark::internal::cpu {

// Estimates the magnitude of each of a norm's outputs.
std::vector<float> OutputMagnitudes(const PackedNorm& norm);

// Estimates the magnitude of each output of the linear layer `rows`, given the
// magnitudes of its inputs.
std::vector<float> OutputMagnitudes(absl::Span<const LinearRow> rows,
                                    absl::Span<const float> inputs,
                                    Executor& executor);

// Returns a factor for each input channel of `rows`, given the channels'
// magnitudes in `inputs`. The caller divides each channel by its factor, and
// multiplies the channel's weights by it. Every channel then has about the same
// ratio of input to weights as the median channel.
std::vector<float> BalancingFactors(absl::Span<const float> inputs,
                                    absl::Span<const LinearRow> rows,
                                    Executor& executor);

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_BALANCE_H_
