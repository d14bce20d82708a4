#include "engine/kernels/cpu/weights.h"

#include <cstddef>
#include <vector>

#include "absl/types/span.h"

namespace esmark::internal::cpu {
namespace {

// A matrix unit multiplies this many steps in one instruction.
constexpr int kChunkMultiple = 16;

std::vector<float> PaddedCopy(absl::Span<const float> values, int heads,
                              int width) {
  std::vector<float> copy(size_t{1} * heads * Padded(width));
  for (size_t i = 0; i < values.size(); ++i)
    copy[i / width * Padded(width) + i % width] = values[i];
  return copy;
}

}  // namespace

PackedLinear::PackedLinear(int inputs, int outputs, Format format,
                           Geometry geometry)
    : format_(format),
      inputs_(inputs),
      panel_(format == Format::kBf16Matrices ? 1 : geometry.panel),
      steps_(RoundUp(Padded(inputs) / TraitsOf(format).features_per_step,
                     kStepMultiple)),
      chunk_steps_(RoundUp(DivideUp(steps_, DivideUp(steps_, kMaxChunkSteps)),
                           kChunkMultiple)),
      bias_(Padded(outputs)),
      fixed_point_(bias_.size() * chunks()) {
  const size_t step_bytes = format == Format::kFp16Weights ? 2 : 4;
  buffer_.Reserve<char>(step_bytes * steps_ * bias_.size());
}

PackedNorm::PackedNorm(absl::Span<const float> weight,
                       absl::Span<const float> bias, double epsilon, int heads)
    : heads(heads),
      width(static_cast<int>(weight.size()) / heads),
      epsilon(static_cast<float>(epsilon)),
      weight(PaddedCopy(weight, heads, width)),
      bias(PaddedCopy(bias, heads, width)) {}

}  // namespace esmark::internal::cpu
