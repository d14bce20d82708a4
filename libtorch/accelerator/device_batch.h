#ifndef ESMARK_LIBTORCH_ACCELERATOR_DEVICE_BATCH_H_
#define ESMARK_LIBTORCH_ACCELERATOR_DEVICE_BATCH_H_

#include <vector>

#include "ATen/core/Tensor.h"
#include "engine/kernels/batch.h"
#include "libtorch/accelerator/buckets.h"
#include "libtorch/accelerator/packed_kernels.h"

namespace esmark::internal::accelerator {

// Copies `values` to `device`. On CUDA, it does not wait for the work that is
// queued there.
at::Tensor Upload(const at::Tensor& values, c10::Device device);

// The layout of a batch on the device: the indices and masks that depend on
// where its sequences start. They are computed once on the host, so that no
// layer has to read anything back from the device.
class DeviceBatch {
 public:
  DeviceBatch(const Batch& batch, const at::TensorOptions& options);

  int longest() const { return buckets_.front().length; }

  // Returns each token's position within its own sequence.
  const at::Tensor& positions() const { return positions_; }

  // Returns attention within each sequence. It uses `kernel`, or length buckets
  // if `kernel` is null.
  at::Tensor Attend(const Qkv& qkv, const PackedKernel* kernel) const;

  // Returns each sequence's mean of `rows`, excluding its first and last token,
  // as [sequences, hidden size] in fp32.
  at::Tensor Means(const at::Tensor& rows) const;

 private:
  // Returns each bucket's part of `rows`, as [sequences, length, ...].
  std::vector<at::Tensor> Pad(const at::Tensor& rows) const;

  const std::vector<Bucket> buckets_;
  at::Tensor offsets_;
  at::Tensor positions_;
  // A slot is a token position in the padded buckets, laid end to end.
  at::Tensor token_of_slot_;
  at::Tensor slot_of_token_;
  at::Tensor rank_of_sequence_;
  // These have one tensor for each bucket, with one value for each slot.
  std::vector<at::Tensor> masks_;  // Undefined where nothing is padded.
  std::vector<at::Tensor> shares_of_mean_;
};

}  // namespace esmark::internal::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_DEVICE_BATCH_H_
