#ifndef ESMARK_ENGINE_CHECKPOINT_TENSOR_READER_H_
#define ESMARK_ENGINE_CHECKPOINT_TENSOR_READER_H_

#include <memory>

#include "base/threads/thread_pool.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/kernels/host_tensor.h"

namespace esmark::internal {

// Returns whether the dtype is fp64, fp32, fp16 or bf16, which are the ones
// that TensorReader can read.
bool IsFloatingPoint(const TensorView& view);

// Turns a checkpoint's tensors into contiguous fp32, on several threads.
class TensorReader {
 public:
  explicit TensorReader(int threads) : threads_(threads) {}

  // Returns the values of `stored`, which must be floating point. Where
  // possible, the result points straight into the mapped file. Those pages are
  // evicted when the result is released, so that loading never holds a second
  // copy of the model.
  HostTensor Read(const Checkpoint::Tensor& stored);

  // How often Read() has been called.
  int reads() const { return reads_; }

 private:
  // Converts all of `view.bytes` to fp32, ignoring the strides.
  std::shared_ptr<const float> Convert(const TensorView& view);

  const int threads_;
  std::unique_ptr<ThreadPool> pool_;  // Started by the first conversion.
  int reads_ = 0;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_CHECKPOINT_TENSOR_READER_H_
