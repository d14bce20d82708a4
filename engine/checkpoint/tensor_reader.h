#ifndef ESMARK_ENGINE_CHECKPOINT_TENSOR_READER_H_
#define ESMARK_ENGINE_CHECKPOINT_TENSOR_READER_H_

#include <memory>

#include "base/threads/thread_pool.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/kernels/host_tensor.h"

namespace esmark {

// Whether TensorReader can read such a tensor.
bool IsFloatingPoint(const TensorView& view);

// Turns a checkpoint's tensors into contiguous fp32, on several threads.
class TensorReader {
 public:
  explicit TensorReader(int threads) : threads_(threads) {}

  // Where possible the result is the mapped file itself. Its pages are given
  // back when it is released, so that loading never holds a second copy of the
  // model.
  HostTensor Read(const Checkpoint::Tensor& stored);

  // How often Read() has been called.
  int reads() const { return reads_; }

 private:
  // Returns every element of `view.bytes`, whatever the strides.
  std::shared_ptr<const float> Convert(const TensorView& view);

  const int threads_;
  std::unique_ptr<ThreadPool> pool_;  // Started by the first conversion.
  int reads_ = 0;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_CHECKPOINT_TENSOR_READER_H_
