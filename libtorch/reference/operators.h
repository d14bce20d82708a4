#ifndef ESMARK_LIBTORCH_REFERENCE_OPERATORS_H_
#define ESMARK_LIBTORCH_REFERENCE_OPERATORS_H_

#include "ATen/core/Tensor.h"
#include "engine/kernels/batch.h"
#include "libtorch/tensors.h"

namespace esmark::internal {

// The operators that blocks are made of, each as its plainest ATen call, on any
// device and in any dtype. The accelerator backend and the planted faults
// override some of them.
class ReferenceOperators {
 public:
  explicit ReferenceOperators(at::TensorOptions options) : options_(options) {}
  virtual ~ReferenceOperators() = default;

  const at::TensorOptions& options() const { return options_; }

  // Returns `tensor` on the device and in the dtype of options(). A view of the
  // engine's memory is always copied.
  virtual at::Tensor Import(const at::Tensor& tensor) const;

  // Linear(), Normalize() and Gelu() take [tokens, features].
  virtual at::Tensor Linear(const at::Tensor& x,
                            const DeviceLinear& linear) const;
  virtual at::Tensor Normalize(const at::Tensor& x,
                               const DeviceNorm& norm) const;
  virtual at::Tensor Gelu(const at::Tensor& x) const;

  // Applies RoPE to [tokens, heads, head size]. `inv_freq` must not go through
  // Import(), because it has to stay fp32.
  virtual at::Tensor Rotate(const at::Tensor& x, const at::Tensor& inv_freq,
                            const Batch& batch) const;
  // Returns softmax(query * key) * value within each sequence. `query` must
  // already be scaled.
  virtual at::Tensor Attend(const at::Tensor& query, const at::Tensor& key,
                            const at::Tensor& value, const Batch& batch) const;

  virtual at::Tensor Embed(const DeviceEmbed& embed, const Batch& batch) const;

  // Returns each token's position within its own sequence, as fp64 on the CPU.
  virtual at::Tensor Positions(const Batch& batch) const;

 private:
  at::TensorOptions options_;
};

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_REFERENCE_OPERATORS_H_
