#ifndef ESMARK_ENGINE_CHECKPOINT_TENSOR_READER_H_
#define ESMARK_ENGINE_CHECKPOINT_TENSOR_READER_H_

#include <string_view>

#include "ATen/core/Tensor.h"
#include "base/threads/thread_pool.h"
#include "engine/checkpoint/checkpoint.h"

namespace esmark {

// Whether TensorReader can read such a tensor.
bool IsFloatingPoint(const TensorView& view);

// Turns a checkpoint's tensors into contiguous fp32, on several threads.
class TensorReader {
 public:
  explicit TensorReader(int threads) : pool_(threads) {}

  // The result is read-only. Where possible it is the mapped file itself, and
  // its pages are given back when it is released, so that loading never holds a
  // second copy of the model.
  at::Tensor Read(const Checkpoint::Tensor& stored);

  // How often Read() has been called.
  int reads() const { return reads_; }

 private:
  at::Tensor Convert(std::string_view bytes, at::ScalarType type);

  // Not LibTorch's threads, which would go on spinning on the backend's cores.
  ThreadPool pool_;
  int reads_ = 0;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_CHECKPOINT_TENSOR_READER_H_
