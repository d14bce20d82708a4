#ifndef ESMARK_ENGINE_KERNELS_REFERENCE_OPERATORS_H_
#define ESMARK_ENGINE_KERNELS_REFERENCE_OPERATORS_H_

#include "engine/kernels/operators.h"

namespace esmark {

// Each operator as its plainest ATen call, on any device and in any dtype.
class ReferenceOperators : public Operators {
 public:
  explicit ReferenceOperators(at::TensorOptions options) : options_(options) {}

  const at::TensorOptions& options() const { return options_; }

  at::Tensor Import(const at::Tensor& tensor) const override;
  at::Tensor Linear(const at::Tensor& x,
                    const LinearSpec& linear) const override;
  at::Tensor Normalize(const at::Tensor& x,
                       const NormSpec& norm) const override;
  at::Tensor Gelu(const at::Tensor& x) const override;
  at::Tensor Rotate(const at::Tensor& x, const at::Tensor& inv_freq,
                    const Batch& batch) const override;
  at::Tensor Attend(const at::Tensor& query, const at::Tensor& key,
                    const at::Tensor& value, const Batch& batch) const override;

  // The heads, which are too small a part of the work for an accelerator to
  // fuse.
  at::Tensor Predict(const at::Tensor& x, const HeadSpec& head) const;
  at::Tensor Predict(const at::Tensor& x, const ProjectionSpec& head) const;

  virtual at::Tensor Embed(const EmbedSpec& embed, const Batch& batch) const;

  // Each token's place in its own sequence, as fp64 on the CPU.
  virtual at::Tensor Positions(const Batch& batch) const;

 private:
  at::TensorOptions options_;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_KERNELS_REFERENCE_OPERATORS_H_
