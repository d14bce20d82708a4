// What the reference and accelerator backends have in common.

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

namespace esmark {

// Runs `work` without autograd, and turns LibTorch's exceptions into statuses.
absl::Status GuardLibTorch(absl::FunctionRef<absl::Status()> work);

// The residual stream, as a sum that may not have been taken yet.
//
// A matmul can add either a bias or the residual. Where it adds the residual,
// the biases are collected apart, and cost no pass over memory of their own.
// They stay apart when the stream is read or moves to another device, so that
// neither changes the bits of the result.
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

  // The blocks that both backends run alike. They are too small a part of the
  // work for an accelerator to fuse.
  void Run(const DeviceNorm& norm);
  void Run(const DeviceHead& head);
  void Run(const DeviceProjection& projection);

 protected:
  const ReferenceOperators& ops() const { return ops_; }
  const Batch& batch() const { return *batch_; }

  // Both return the stream. The first adds any pending bias to its rows.
  at::Tensor& stream();
  DeviceStream& stream_in_parts() { return stream_; }

  // These return a stream, or a part of one, on this workspace's device, and in
  // its dtype.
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

}  // namespace esmark

#endif  // ESMARK_LIBTORCH_TENSOR_WORKSPACE_H_
