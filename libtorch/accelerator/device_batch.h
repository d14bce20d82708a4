#ifndef ESMARK_LIBTORCH_ACCELERATOR_DEVICE_BATCH_H_
#define ESMARK_LIBTORCH_ACCELERATOR_DEVICE_BATCH_H_

#include <vector>

#include "ATen/core/Tensor.h"
#include "engine/kernels/batch.h"
#include "libtorch/accelerator/buckets.h"
#include "libtorch/accelerator/packed_kernels.h"

namespace esmark::accelerator {

// Copies `values` to `device` without waiting for the work that is queued
// there.
at::Tensor Upload(const at::Tensor& values, c10::Device device);

// What depends on where a batch's sequences start. It is worked out on the host
// once, so that no layer has to ask the device anything.
class DeviceBatch {
 public:
  DeviceBatch(const Batch& batch, const at::TensorOptions& options);

  int longest() const { return buckets_.front().length; }

  // Each token's place in its own sequence.
  const at::Tensor& positions() const { return positions_; }

  // Attention within each sequence: by `kernel`, or in buckets if that is null.
  at::Tensor Attend(const Qkv& qkv, const PackedKernel* kernel) const;

  // [sequences, width] in fp32: the means of `rows`, without each sequence's
  // first and last.
  at::Tensor Means(const at::Tensor& rows) const;

 private:
  // Returns each bucket's part of `rows`, as [sequences, length, ...].
  std::vector<at::Tensor> Pad(const at::Tensor& rows) const;

  const std::vector<Bucket> buckets_;
  at::Tensor offsets_;
  at::Tensor positions_;
  // A slot is a place in a bucket.
  at::Tensor token_of_slot_;
  at::Tensor slot_of_token_;
  at::Tensor rank_of_sequence_;
  // For each bucket, by slot.
  std::vector<at::Tensor> masks_;  // Undefined where nothing is padded.
  std::vector<at::Tensor> shares_of_mean_;
};

}  // namespace esmark::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_DEVICE_BATCH_H_
