#include "libtorch/accelerator/backend.h"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "ATen/ops/cat.h"
#include "ATen/ops/gelu.h"
#include "ATen/ops/tensor.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/kernels/fast_blocks.h"
#include "engine/kernels/map_weights.h"
#include "libtorch/accelerator/device_batch.h"
#include "libtorch/accelerator/operators.h"
#include "libtorch/accelerator/rotary_table.h"
#include "libtorch/tensor_workspace.h"

namespace esmark::accelerator {
namespace {

// An attention block whose three projections are one matmul.
struct FusedAttention {
  DeviceNorm norm;
  DeviceLinear qkv;
  DeviceLinear output;
  int64_t heads = 0;
  double scale = 1;
  std::optional<HostTensor> inv_freq;
  const PackedKernel* kernel = nullptr;  // Null stands for length buckets.
};

class AcceleratorWorkspace final : public TensorWorkspace {
 public:
  using TensorWorkspace::Run;
  using TensorWorkspace::TensorWorkspace;

  void Begin(const Batch& batch) override {
    TensorWorkspace::Begin(batch);
    layout_ = std::make_unique<DeviceBatch>(batch, ops().options());
    turns_.reset();
  }

  std::optional<Array> ReadMeans() override {
    return ToArray(layout_->Means(stream()));
  }

  void Run(const DeviceEmbed& embed) {
    at::Tensor& x = stream() =
        embed.table.index_select(0, OnDevice(batch().ids));
    if (embed.dropout) {
      std::vector<float> scales;
      embed.dropout->Scales(batch(), scales);
      x.mul_(OnDevice(scales).unsqueeze(1));
    }
    if (embed.positions) {
      std::vector<int32_t> rows;
      batch().PositionRows(embed.position_rule, rows);
      x.add_(embed.positions->index_select(0, OnDevice(rows)));
    }
  }

  void Run(const FusedAttention& attention) {
    const int64_t heads = attention.heads;
    const at::Tensor qkv =
        ops()
            .Linear(ops().Normalize(stream(), attention.norm), attention.qkv)
            .unflatten(1, {3 * heads, -1});
    at::Tensor qk = qkv.narrow(1, 0, 2 * heads);
    if (attention.inv_freq) qk = TurnsFor(*attention.inv_freq).Rotate(qk);
    const at::Tensor query = qk.narrow(1, 0, heads);
    const at::Tensor key = qk.narrow(1, heads, heads);
    if (WantsContacts()) AddContacts(query.mul(attention.scale), key);
    const at::Tensor context = layout_->Attend(
        {query, key, qkv.narrow(1, 2 * heads, heads), attention.scale},
        attention.kernel);
    stream().add_(ops().Linear(context.flatten(1), attention.output));
  }

  // LibTorch's fused matmul and GELU is the tanh form on CUDA, so they stay
  // apart.
  void Run(const DeviceFeedForward& spec) {
    at::Tensor inner =
        ops().Linear(ops().Normalize(stream(), spec.norm), spec.up);
    stream().add_(ops().Linear(at::gelu_(inner), spec.down));
  }

 private:
  template <typename T>
  at::Tensor OnDevice(const std::vector<T>& values) const {
    return Upload(at::tensor(values), ops().options().device());
  }

  // Every layer has its own inv_freq, but they are equal in any real model.
  const Turns& TurnsFor(const HostTensor& inv_freq) {
    if (table_ == nullptr || table_inv_freq_.values() != inv_freq.values()) {
      table_ = std::make_unique<RotaryTable>(ViewOf(inv_freq), ops().options());
      table_inv_freq_ = inv_freq;
      turns_.reset();
    }
    if (!turns_) turns_ = table_->For(*layout_);
    return *turns_;
  }

  std::unique_ptr<DeviceBatch> layout_;
  HostTensor table_inv_freq_;
  std::unique_ptr<RotaryTable> table_;
  std::optional<Turns> turns_;
};

class AcceleratorBackend final : public Backend {
 public:
  AcceleratorBackend(const at::TensorOptions& options,
                     absl::Span<const PackedKernel> kernels, int threads)
      : ops_(options, kernels), threads_(threads) {}

  absl::StatusOr<Block> Prepare(const BlockSpec& spec,
                                Workspace& /*workspace*/) override {
    ABSL_RETURN_IF_ERROR(CheckFastBackendsImplement(spec));
    const auto upload = [&](const HostTensor& weight) {
      return ops_.Import(ViewOf(weight));
    };
    return std::visit(
        [&](const auto& block) -> Block {
          return [own = Fuse(MapWeights<at::Tensor>(upload)(block))](
                     Workspace& request) {
            static_cast<AcceleratorWorkspace&>(request).Run(own);
          };
        },
        spec);
  }

  std::unique_ptr<Workspace> NewWorkspace() const override {
    return std::make_unique<AcceleratorWorkspace>(ops_, threads_);
  }

  absl::Status Guard(absl::FunctionRef<absl::Status()> work) const override {
    return GuardLibTorch(work);
  }

  std::map<std::string, std::string> notes() const override {
    return {{"backend", "fast"},
            {"attention", std::string(attention_)},
            {"arithmetic", std::string(ops_.options().dtype().name())}};
  }

 private:
  FusedAttention Fuse(const DeviceAttention& spec) {
    const PackedKernel* kernel =
        ops_.KernelFor(spec.query.weight.size(0) / spec.heads);
    if (kernel != nullptr) attention_ = kernel->name;
    return {.norm = spec.norm,
            .qkv = {at::cat({spec.query.weight, spec.key.weight,
                             spec.value.weight}),
                    at::cat({spec.query.bias.value(), spec.key.bias.value(),
                             spec.value.bias.value()})},
            .output = spec.output,
            .heads = spec.heads,
            .scale = spec.scale,
            .inv_freq = spec.inv_freq,
            .kernel = kernel};
  }

  // The other blocks run as they are.
  template <typename Spec>
  static Spec Fuse(const Spec& spec) {
    return spec;
  }

  const DeviceOperators ops_;
  const int threads_;
  std::string_view attention_ = "length buckets";
};

}  // namespace

std::unique_ptr<Backend> NewBackend(const at::TensorOptions& options,
                                    absl::Span<const PackedKernel> kernels,
                                    int threads) {
  return std::make_unique<AcceleratorBackend>(options, kernels, threads);
}

}  // namespace esmark::accelerator
