#ifndef ESMARK_LIBTORCH_CONTACT_SUM_H_
#define ESMARK_LIBTORCH_CONTACT_SUM_H_

#include <vector>

#include "ATen/core/Tensor.h"
#include "base/array.h"
#include "engine/kernels/batch.h"

namespace esmark::internal {

// Accumulates the weighted sums of attention maps that contact prediction
// needs, as Workspace::SumContactsInNextAttention() defines them. For 650M on
// 1,000 residues, all attention maps together would take 2.8 GB. This class
// holds only one sum for each sequence, and a few rows of one layer's maps.
class DeviceContactSums {
 public:
  // `batch` must outlive this.
  DeviceContactSums(const Batch& batch, c10::Device device);

  // Adds one layer's attention maps, with one of `weights` for each head.
  // `query` and `key` are [tokens, heads, head size], after RoPE. `query` must
  // already be scaled.
  void AddLayer(const at::Tensor& query, const at::Tensor& key,
                const at::Tensor& weights);

  // Returns the sum for `sequence` as [residues, residues], and releases its
  // memory on the device.
  Array Take(int sequence);

 private:
  const Batch& batch_;
  std::vector<at::Tensor> sums_;
};

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_CONTACT_SUM_H_
