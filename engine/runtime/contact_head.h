// ESM's contact prediction: a logistic regression on every attention map.

#ifndef ESMARK_ENGINE_RUNTIME_CONTACT_HEAD_H_
#define ESMARK_ENGINE_RUNTIME_CONTACT_HEAD_H_

#include <vector>

#include "ATen/core/Tensor.h"
#include "base/array.h"
#include "engine/kernels/batch.h"
#include "engine/kernels/blocks.h"

namespace esmark {

// Sums the head's terms one layer at a time. For 650M on 1,000 residues, all
// maps together would take 2.8 GB. This holds one sum for each sequence, and a
// few rows of one layer.
class ContactSum {
 public:
  // `head` has a weight for each head of each layer. Both must outlive this.
  ContactSum(const LinearSpec& head, const Batch& batch);

  // Takes the next layer's turned queries and keys, as [tokens, heads, head
  // size]. The queries are scaled.
  void AddLayer(const at::Tensor& query, const at::Tensor& key);

  // [residues, residues]: the probability that two residues touch.
  Array Finish(int sequence);

 private:
  const LinearSpec& head_;
  const Batch& batch_;
  int layer_ = 0;
  std::vector<at::Tensor> sums_;  // Before they are made symmetric.
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_RUNTIME_CONTACT_HEAD_H_
