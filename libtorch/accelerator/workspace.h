// The accelerator backend's fused blocks, and the workspace that runs them.

#ifndef ESMARK_LIBTORCH_ACCELERATOR_WORKSPACE_H_
#define ESMARK_LIBTORCH_ACCELERATOR_WORKSPACE_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "ATen/core/Tensor.h"
#include "libtorch/accelerator/device_batch.h"
#include "libtorch/accelerator/packed_kernels.h"
#include "libtorch/accelerator/rotary_table.h"
#include "libtorch/tensor_workspace.h"

namespace esmark::internal::accelerator {

// A linear layer whose result is added to the residual stream.
struct ResidualLinear {
  at::Tensor weight;
  // Has the residual stream's dtype if `adds_in_matmul`, and otherwise the
  // weight's.
  std::optional<at::Tensor> bias;
  bool adds_in_matmul = false;
};

// An attention block whose three projections are one matmul.
struct FusedAttention {
  DeviceNorm norm;
  DeviceLinear qkv;
  std::optional<BasicQkNormSpec<at::Tensor>> qk_norm;
  ResidualLinear output;
  int64_t heads = 0;
  double scale = 1;
  std::optional<HostTensor> inv_freq;
  const PackedKernel* kernel = nullptr;  // If null, length buckets are used.
};

struct FusedFeedForward {
  DeviceNorm norm;
  DeviceLinear up;
  ResidualLinear down;
  // With SwiGLU, the first half of `up`'s output goes through SiLU, and the
  // second half is the gate that multiplies it.
  bool is_swiglu = false;
};

// Runs the blocks of one batch on an accelerator. Attention and feed-forward
// blocks compute in the dtype of the operators. The residual stream, and the
// weights of all other blocks, have StreamOptions().
class AcceleratorWorkspace final : public TensorWorkspace {
 public:
  using TensorWorkspace::Run;
  using TensorWorkspace::TensorWorkspace;

  void Begin(const Batch& batch) override;
  std::optional<Array> ReadMeans() override;

  void Run(const DeviceEmbed& embed);
  void Run(const FusedAttention& attention);
  void Run(const FusedFeedForward& feed_forward);

 private:
  at::Tensor ImportForStream(const at::Tensor& part) const override;

  // Applies `norm` to the residual stream, and returns the result in the dtype
  // of the matmuls.
  at::Tensor Normalized(const DeviceNorm& norm);
  void AddToStream(const at::Tensor& x, const ResidualLinear& linear);
  const RotaryFactors& RotaryFactorsFor(const HostTensor& inv_freq);

  std::unique_ptr<DeviceBatch> layout_;
  HostTensor table_inv_freq_;
  std::unique_ptr<RotaryTable> table_;
  std::optional<RotaryFactors> rotary_factors_;
};

}  // namespace esmark::internal::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_WORKSPACE_H_
