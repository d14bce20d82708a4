#ifndef ESMARK_ENGINE_KERNELS_CPU_ROTARY_TABLE_H_
#define ESMARK_ENGINE_KERNELS_CPU_ROTARY_TABLE_H_

#include <utility>
#include <vector>

#include "engine/kernels/batch.h"
#include "engine/kernels/cpu/layout.h"

namespace esmark::internal::cpu {

// Caches RoPE's cosines and sines. Each is computed once, and reused for every
// later layer and batch.
class RotaryTable {
 public:
  RotaryTable() = default;
  explicit RotaryTable(std::vector<float> inv_freq)
      : inv_freq_(std::move(inv_freq)) {}

  const std::vector<float>& inv_freq() const { return inv_freq_; }

  // Writes each token's cosines and sines to `out`, in the layout of
  // RotateTo::cos_sin.
  void LayOut(const Batch& batch, Tiles out);

 private:
  std::vector<float> inv_freq_;
  std::vector<float> cos_sin_;  // [position][pair][cosine, sine]
};

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_ROTARY_TABLE_H_
