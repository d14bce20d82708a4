#ifndef ESMARK_LIBTORCH_CONTACT_SUM_H_
#define ESMARK_LIBTORCH_CONTACT_SUM_H_

#include <vector>

#include "ATen/core/Tensor.h"
#include "base/array.h"
#include "engine/kernels/batch.h"

namespace esmark {

// The contact sums of a batch, as Workspace::SumContactsInNextAttention()
// defines them. For 650M on 1,000 residues, all attention maps together would
// take 2.8 GB. This holds one sum for each sequence, and a few rows of one
// layer.
class DeviceContactSums {
 public:
  // `batch` must outlive this.
  DeviceContactSums(const Batch& batch, c10::Device device);

  // Takes a layer's queries and keys after RoPE, as [tokens, heads, head size],
  // and a weight for each head. The queries are scaled.
  void AddLayer(const at::Tensor& query, const at::Tensor& key,
                const at::Tensor& weights);

  // [residues, residues]. Its memory on the device is released.
  Array Take(int sequence);

 private:
  const Batch& batch_;
  std::vector<at::Tensor> sums_;
};

}  // namespace esmark

#endif  // ESMARK_LIBTORCH_CONTACT_SUM_H_
