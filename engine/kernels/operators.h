#ifndef ESMARK_ENGINE_KERNELS_OPERATORS_H_
#define ESMARK_ENGINE_KERNELS_OPERATORS_H_

#include "ATen/core/Tensor.h"
#include "engine/kernels/batch.h"
#include "engine/kernels/blocks.h"

namespace esmark {

// The operators that blocks are made of. The reference backend composes them;
// a fast backend fuses them, and offers them singly only to have each checked.
class Operators {
 public:
  virtual ~Operators() = default;

  // Returns `tensor` in the device and dtype that these work in, and in memory
  // of its own.
  virtual at::Tensor Import(const at::Tensor& tensor) const = 0;

  // On [tokens, features].
  virtual at::Tensor Linear(const at::Tensor& x,
                            const LinearSpec& linear) const = 0;
  virtual at::Tensor Normalize(const at::Tensor& x,
                               const NormSpec& norm) const = 0;
  virtual at::Tensor Gelu(const at::Tensor& x) const = 0;

  // On [tokens, heads, head size]. `inv_freq` is not imported: it stays fp32.
  virtual at::Tensor Rotate(const at::Tensor& x, const at::Tensor& inv_freq,
                            const Batch& batch) const = 0;
  // softmax(query * key) * value within each sequence. `query` is scaled.
  virtual at::Tensor Attend(const at::Tensor& query, const at::Tensor& key,
                            const at::Tensor& value,
                            const Batch& batch) const = 0;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_KERNELS_OPERATORS_H_
