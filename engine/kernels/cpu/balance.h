// Balances the channels between a layer and the next, for fixed-point products.
//
// Multiplying one channel of the activations by any factor, and dividing the
// weights that read it, leaves a model the same. Floating point does not mind.
// But fixed point has one quantization scale for all of a token's channels, and
// one for all of an output's weights, so an outlier on either side leaves the
// other channels no digits. Balancing moves such a factor back. It needs no
// calibration data, and its factors are powers of two, so it rounds nothing.

#ifndef ESMARK_ENGINE_KERNELS_CPU_BALANCE_H_
#define ESMARK_ENGINE_KERNELS_CPU_BALANCE_H_

#include <vector>

#include "absl/types/span.h"
#include "engine/kernels/cpu/executor.h"
#include "engine/kernels/cpu/weights.h"

namespace esmark::cpu {

// Estimates the magnitude of each of a norm's outputs.
std::vector<float> OutputMagnitudes(const PackedNorm& norm);

// The same for `rows`, whose inputs have the magnitudes `inputs`.
std::vector<float> OutputMagnitudes(absl::Span<const LinearRow> rows,
                                    absl::Span<const float> inputs,
                                    Executor& executor);

// Returns a factor for each input of `rows`, whose magnitudes are `inputs`. The
// caller divides that input by it, and multiplies its weights by it. Every
// channel then has about the same ratio of input to weights as the median one.
std::vector<float> BalancingFactors(absl::Span<const float> inputs,
                                    absl::Span<const LinearRow> rows,
                                    Executor& executor);

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_BALANCE_H_
