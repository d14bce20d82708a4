#ifndef ESMARK_ENGINE_KERNELS_CPU_ROTARY_TABLE_H_
#define ESMARK_ENGINE_KERNELS_CPU_ROTARY_TABLE_H_

#include <utility>
#include <vector>

#include "engine/kernels/batch.h"
#include "engine/kernels/cpu/layout.h"

namespace esmark::cpu {

// The cosines and sines of rotary positions. Each is computed once, and serves
// every later layer and batch.
class RotaryTable {
 public:
  RotaryTable() = default;
  explicit RotaryTable(std::vector<float> inv_freq)
      : inv_freq_(std::move(inv_freq)) {}

  const std::vector<float>& inv_freq() const { return inv_freq_; }

  // Writes each token's turns, as RotateTo describes them.
  void LayOut(const Batch& batch, Tiles out);

 private:
  std::vector<float> inv_freq_;
  std::vector<float> turns_;  // [position][pair][cosine, sine]
};

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_ROTARY_TABLE_H_
