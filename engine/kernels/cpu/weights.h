// Weights in the order in which the kernels read them.

#ifndef ESMARK_ENGINE_KERNELS_CPU_WEIGHTS_H_
#define ESMARK_ENGINE_KERNELS_CPU_WEIGHTS_H_

#include <algorithm>
#include <cstddef>
#include <vector>

#include "absl/types/span.h"
#include "engine/kernels/cpu/buffer.h"
#include "engine/kernels/cpu/format.h"
#include "engine/kernels/cpu/layout.h"

namespace esmark::internal::cpu {

// The weights and bias of one output of a linear layer. Null weights stand for
// zeros.
struct LinearRow {
  const float* weights = nullptr;
  float bias = 0;
  float scale = 1;  // Scales weights and bias. Must be 1 without input factors.
};

// The constants that dequantize one output's integer accumulator.
struct WeightQuantization {
  float scale = 0;  // The quantization scale: the value of the integer 1.
  float sum = 0;    // The sum of the quantized weights.
};

// A linear layer's weights, laid out as [chunk][panel][step][output of the
// panel] so that the kernels read them sequentially. A step is the features
// that fit in one lane.
//
// The inner dimension is cut into chunks so that a block's operand stays in the
// L2 cache. That also limits the accumulation of rounding errors.
class PackedLinear {
 public:
  static constexpr int kMaxChunkSteps = 640;

  // Makes room for a layer, which Kernels::Pack() then fills.
  PackedLinear(int inputs, int outputs, Format format, Geometry geometry);

  Format format() const { return format_; }
  int inputs() const { return inputs_; }
  int outputs() const { return static_cast<int>(bias_.size()); }  // Padded.
  int panel() const { return panel_; }
  int operand_rows() const {
    return Padded(inputs_) / FeaturesPerLane(format_);
  }

  int chunks() const { return DivideUp(steps_, chunk_steps_); }
  int Steps(int chunk) const {
    return std::min(chunk_steps_, steps_ - chunk * chunk_steps_);
  }
  int FirstInput(int chunk) const {
    return chunk * chunk_steps_ * TraitsOf(format_).features_per_step;
  }

  // Returns the panel that starts at `output`. T must have the size of one step
  // of one output.
  template <typename T>
  T* Panel(int chunk, int output) const {
    return buffer_.data<T>() + ptrdiff_t{chunk} * chunk_steps_ * outputs() +
           ptrdiff_t{output} * Steps(chunk);
  }

  // These return arrays that are indexed by output.
  float* bias() { return bias_.data(); }
  const float* bias() const { return bias_.data(); }
  WeightQuantization* fixed_point(int chunk) {
    return &fixed_point_[size_t{1} * chunk * outputs()];
  }
  const WeightQuantization* fixed_point(int chunk) const {
    return &fixed_point_[size_t{1} * chunk * outputs()];
  }

 private:
  Format format_;
  int inputs_;
  int panel_;
  int steps_;
  int chunk_steps_;
  std::vector<float> bias_;
  std::vector<WeightQuantization> fixed_point_;
  Buffer buffer_;
};

// One layer norm over `heads` groups of `width` features. Each group is padded
// to whole strips.
struct PackedNorm {
  // `bias` may be empty.
  PackedNorm(absl::Span<const float> weight, absl::Span<const float> bias,
             double epsilon, int heads = 1);

  int rows() const { return heads * Padded(width); }

  int heads;
  int width;
  float epsilon;
  std::vector<float> weight;  // Padded with zeros, as is `bias`.
  std::vector<float> bias;
};

// The norms of a fused projection's queries and keys.
struct PackedQkNorm {
  PackedNorm query;
  PackedNorm key;
};

struct PackedFeedForward {
  // The activation between `up` and `down`.
  enum class Kind { kGelu, kSwiGlu };

  PackedNorm norm;
  PackedLinear up;  // With SwiGLU, the rows of the gate are interleaved.
  PackedLinear down;
  Kind kind = Kind::kGelu;
  float residual_scale = 1;
};

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_WEIGHTS_H_
