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

namespace esmark::accelerator {

// A linear layer whose result is added to the residual stream.
struct ResidualLinear {
  at::Tensor weight;
  // In the stream's dtype if `adds_in_matmul`, and otherwise in the weight's.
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
  const PackedKernel* kernel = nullptr;  // Null stands for length buckets.
};

struct FusedFeedForward {
  DeviceNorm norm;
  DeviceLinear up;
  ResidualLinear down;
  // With SwiGLU, `up` gives the inputs of SiLU and then those of the gate.
  bool is_swiglu = false;
};

// Attention and feed-forward blocks compute in the dtype of the operators. The
// residual stream, and the weights of all other blocks, have StreamOptions().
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

  // Returns the norm of the stream, in the dtype of the matmuls.
  at::Tensor Normalized(const DeviceNorm& norm);
  void AddToStream(const at::Tensor& x, const ResidualLinear& linear);
  const RotaryFactors& RotaryFactorsFor(const HostTensor& inv_freq);

  std::unique_ptr<DeviceBatch> layout_;
  HostTensor table_inv_freq_;
  std::unique_ptr<RotaryTable> table_;
  std::optional<RotaryFactors> rotary_factors_;
};

}  // namespace esmark::accelerator

#endif  // ESMARK_LIBTORCH_ACCELERATOR_WORKSPACE_H_
