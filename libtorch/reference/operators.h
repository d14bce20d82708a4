#ifndef ESMARK_LIBTORCH_REFERENCE_OPERATORS_H_
#define ESMARK_LIBTORCH_REFERENCE_OPERATORS_H_

#include "ATen/core/Tensor.h"
#include "engine/kernels/batch.h"
#include "libtorch/tensors.h"

namespace esmark {

// The operators that blocks are made of, each as its plainest ATen call, on any
// device and in any dtype. The accelerator backend and the planted faults
// override some of them.
class ReferenceOperators {
 public:
  explicit ReferenceOperators(at::TensorOptions options) : options_(options) {}
  virtual ~ReferenceOperators() = default;

  const at::TensorOptions& options() const { return options_; }

  // Returns `tensor` on the device and in the dtype that these work in. A view
  // of the engine's memory is always copied.
  virtual at::Tensor Import(const at::Tensor& tensor) const;

  // On [tokens, features].
  virtual at::Tensor Linear(const at::Tensor& x,
                            const DeviceLinear& linear) const;
  virtual at::Tensor Normalize(const at::Tensor& x,
                               const DeviceNorm& norm) const;
  virtual at::Tensor Gelu(const at::Tensor& x) const;

  // On [tokens, heads, head size]. `inv_freq` is not imported: it stays fp32.
  virtual at::Tensor Rotate(const at::Tensor& x, const at::Tensor& inv_freq,
                            const Batch& batch) const;
  // softmax(query * key) * value within each sequence. `query` is scaled.
  virtual at::Tensor Attend(const at::Tensor& query, const at::Tensor& key,
                            const at::Tensor& value, const Batch& batch) const;

  virtual at::Tensor Embed(const DeviceEmbed& embed, const Batch& batch) const;

  // Each token's place in its own sequence, as fp64 on the CPU.
  virtual at::Tensor Positions(const Batch& batch) const;

 private:
  at::TensorOptions options_;
};

}  // namespace esmark

#endif  // ESMARK_LIBTORCH_REFERENCE_OPERATORS_H_
