// The workspace code that the reference and accelerator backends share.

#ifndef ESMARK_LIBTORCH_TENSOR_WORKSPACE_H_
#define ESMARK_LIBTORCH_TENSOR_WORKSPACE_H_

#include <memory>

#include "ATen/core/Tensor.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "engine/kernels/backend.h"
#include "libtorch/contact_sum.h"
#include "libtorch/reference/operators.h"

namespace esmark::internal {

// Runs `work` without autograd, and turns LibTorch's exceptions into statuses.
absl::Status GuardLibTorch(absl::FunctionRef<absl::Status()> work);

// The residual stream, as `rows` plus a bias that may not have been added yet.
//
// A matmul can add either a bias or the residual, but not both. When it adds
// the residual, the biases are accumulated separately, which saves a pass over
// memory. They stay separate when the stream is read or moves to another
// device, so that neither action changes the bits of the result.
struct DeviceStream {
  at::Tensor Sum() const {
    return pending_bias.defined() ? rows.add(pending_bias) : rows;
  }

  at::Tensor rows;          // [tokens, width]
  at::Tensor pending_bias;  // [width], or undefined.
};

// A workspace whose residual stream is one of LibTorch's tensors.
class TensorWorkspace : public Workspace {
 public:
  // `operators` must outlive this.
  TensorWorkspace(const ReferenceOperators& operators, int threads);

  void Begin(const Batch& batch) override;
  Array ReadStream() override { return ToArray(stream_.Sum()); }
  Array ReadLogits() override { return ToArray(logits_); }
  std::unique_ptr<ExportedStream> ExportStream() override;
  void ImportStream(const ExportedStream& exported) override;
  void SumContactsInNextAttention(absl::Span<const float> weights) override;
  Array TakeContactSum(int sequence) override;
  Array RunOperator(Operator op, const Arrays& inputs) override;

  // These run the blocks that are the same in both backends. The blocks are too
  // small a part of the work to be worth fusing on an accelerator.
  void Run(const DeviceNorm& norm);
  void Run(const DeviceHead& head);
  void Run(const DeviceProjection& projection);

 protected:
  const ReferenceOperators& ops() const { return ops_; }
  const Batch& batch() const { return *batch_; }

  // Both return the residual stream. stream() first adds any pending bias to
  // the rows, and stream_in_parts() does not.
  at::Tensor& stream();
  DeviceStream& stream_in_parts() { return stream_; }

  // These move a residual stream, or one of its two tensors, to this
  // workspace's device and to the dtype of its stream.
  virtual at::Tensor ImportForStream(const at::Tensor& part) const {
    return ops_.Import(part);
  }
  DeviceStream Receive(const ExportedStream& stream) const;

  // An attention block calls AddContacts() if WantsContacts(). The arguments
  // are as for DeviceContactSums::AddLayer().
  bool WantsContacts() const { return !contact_weights_.empty(); }
  void AddContacts(const at::Tensor& query, const at::Tensor& key);

 private:
  void UseOwnThreadCount() const;

  const ReferenceOperators& ops_;
  const int threads_;
  const Batch* batch_ = nullptr;
  DeviceStream stream_;
  at::Tensor logits_;
  absl::Span<const float> contact_weights_;
  std::unique_ptr<DeviceContactSums> contact_sums_;
};

}  // namespace esmark::internal

#endif  // ESMARK_LIBTORCH_TENSOR_WORKSPACE_H_
