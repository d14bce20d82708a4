// Weights in the order in which the kernels read them.

#ifndef ESMARK_ENGINE_KERNELS_CPU_WEIGHTS_H_
#define ESMARK_ENGINE_KERNELS_CPU_WEIGHTS_H_

#include <algorithm>
#include <cstddef>
#include <vector>

#include "absl/types/span.h"
#include "engine/kernels/cpu/buffer.h"
#include "engine/kernels/cpu/layout.h"
#include "engine/kernels/cpu/thread_pool.h"

namespace esmark::cpu {

// One output of a linear layer. Null weights stand for zeros.
struct LinearRow {
  const float* weights = nullptr;
  float bias = 0;
};

// A linear layer as [chunk][panel][step][output of the panel], which is read
// straight through. A step is one row of the operand.
//
// Long sums are cut into chunks so that a block's operand stays in the L2
// cache. That also keeps rounding errors from piling up.
class PackedLinear {
 public:
  // Each of `rows` has `inputs` weights. Choosing the rows lets a caller fuse,
  // reorder and pad layers without another copy.
  PackedLinear(absl::Span<const LinearRow> rows, int inputs, Format format,
               Geometry geometry, ThreadPool& pool);

  Format format() const { return format_; }
  int outputs() const { return static_cast<int>(bias_.size()); }
  int panels() const { return outputs() / panel_; }
  int steps() const { return steps_; }
  const float* bias() const { return bias_.data(); }

  // How many steps there are in the chunk that starts at `first_step`.
  int ChunkSteps(int first_step) const {
    return std::min(chunk_steps_, steps_ - first_step);
  }

  // T is float for fp32 and for pairs, and a 16-bit type otherwise.
  template <typename T>
  T* Panel(int first_step, int panel) const {
    return buffer_.data<T>() + ptrdiff_t{first_step} * outputs() +
           ptrdiff_t{panel} * panel_ * ChunkSteps(first_step);
  }

 private:
  template <typename T>
  void Pack(absl::Span<const LinearRow> rows, int inputs, ThreadPool& pool);

  Format format_;
  int panel_;
  int steps_;
  int chunk_steps_;
  std::vector<float> bias_;
  Buffer buffer_;
};

struct PackedNorm {
  PackedNorm(absl::Span<const float> weight, absl::Span<const float> bias,
             double epsilon);

  int width;
  float epsilon;
  std::vector<float> weight;  // Padded with zeros, as is `bias`.
  std::vector<float> bias;
};

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_WEIGHTS_H_
