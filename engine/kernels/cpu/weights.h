// Weights in the order in which the kernels read them.

#ifndef ESMARK_ENGINE_KERNELS_CPU_WEIGHTS_H_
#define ESMARK_ENGINE_KERNELS_CPU_WEIGHTS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "engine/kernels/cpu/buffer.h"
#include "engine/kernels/cpu/format.h"
#include "engine/kernels/cpu/layout.h"

namespace esmark::cpu {

// One output of a linear layer. Null weights stand for zeros.
struct LinearRow {
  const float* weights = nullptr;
  float bias = 0;
  float scale = 1;  // Multiplies both. It must be 1 without input factors.
};

// What turns one output's sum of fixed-point products into a number.
struct FixedPoint {
  float scale = 0;  // The quantization scale: the value of the integer 1.
  float sum = 0;    // Of the weights as integers.
};

// A linear layer as [chunk][panel][step][output of the panel], which is read
// straight through. A step is a lane's worth of features.
//
// Long sums are cut into chunks so that a block's operand stays in the L2
// cache. That also keeps rounding errors from piling up.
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

  // The panel that starts at `output`. T is as large as a step of one output.
  template <typename T>
  T* Panel(int chunk, int output) const {
    return buffer_.data<T>() + ptrdiff_t{chunk} * chunk_steps_ * outputs() +
           ptrdiff_t{output} * Steps(chunk);
  }

  // Each is indexed by output.
  float* bias() { return bias_.data(); }
  const float* bias() const { return bias_.data(); }
  FixedPoint* fixed_point(int chunk) {
    return &fixed_point_[size_t{1} * chunk * outputs()];
  }
  const FixedPoint* fixed_point(int chunk) const {
    return &fixed_point_[size_t{1} * chunk * outputs()];
  }

 private:
  Format format_;
  int inputs_;
  int panel_;
  int steps_;
  int chunk_steps_;
  std::vector<float> bias_;
  std::vector<FixedPoint> fixed_point_;
  Buffer buffer_;
};

// A layer norm over `heads` runs of `width` features. Each run is padded.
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
  // How `up` hands its results to `down`.
  enum class Kind { kGelu, kSwiGlu };

  PackedNorm norm;
  PackedLinear up;  // With SwiGLU, the rows of the gate are interleaved.
  PackedLinear down;
  Kind kind = Kind::kGelu;
  float residual_scale = 1;
};

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_WEIGHTS_H_
