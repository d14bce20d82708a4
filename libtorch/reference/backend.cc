#include "libtorch/reference/backend.h"

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <variant>

#include "ATen/ops/gelu.h"
#include "ATen/ops/silu.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/kernels/map_weights.h"
#include "libtorch/reference/biased_attention.h"
#include "libtorch/tensor_workspace.h"

namespace esmark::internal {
namespace {

class ReferenceWorkspace final : public TensorWorkspace {
 public:
  using TensorWorkspace::Run;
  using TensorWorkspace::TensorWorkspace;

  void ImportEncoderOutput(const ExportedStream& output,
                           const Batch& batch) override {
    encoder_output_ = Receive(output).Sum();
    encoder_batch_ = &batch;
  }

  void Run(const DeviceEmbed& embed) { stream() = ops().Embed(embed, batch()); }

  void Run(const DeviceAttention& spec) {
    AddResidual(spec, [&](const at::Tensor& x) {
      return ops().Linear(Attend(spec, x).flatten(1), spec.output);
    });
  }

  void Run(const DeviceFeedForward& spec) {
    AddResidual(spec, [&](const at::Tensor& x) {
      const at::Tensor inner =
          Activate(spec.activation, ops().Linear(x, spec.up));
      if (spec.gate) inner.mul_(ops().Linear(x, *spec.gate));
      return ops().Linear(inner, spec.down);
    });
  }

 private:
  // Adds the output of `branch` to the residual stream. The norm is applied to
  // the branch's input (pre-norm), or to the sum if `spec.norm_last`
  // (post-norm).
  void AddResidual(const auto& spec,
                   absl::FunctionRef<at::Tensor(const at::Tensor&)> branch) {
    at::Tensor& x = stream();
    x.add_(branch(spec.norm_last ? x : ops().Normalize(x, spec.norm)),
           spec.residual_scale);
    if (spec.norm_last) x = ops().Normalize(x, spec.norm);
  }

  at::Tensor Attend(const DeviceAttention& spec, const at::Tensor& x) {
    const bool crosses = spec.keys == AttentionKeys::kEncoder;
    const auto split_heads = [&](const at::Tensor& features) {
      return features.view({features.size(0), spec.heads, -1});
    };
    const Batch& keys = crosses ? *encoder_batch_ : batch();
    const at::Tensor& attended = crosses ? encoder_output_ : x;
    at::Tensor query = ops().Linear(x, spec.query);
    at::Tensor key = ops().Linear(attended, spec.key);
    const at::Tensor value = split_heads(ops().Linear(attended, spec.value));
    if (spec.qk_norm) {
      query = ops().Normalize(query, spec.qk_norm->query);
      key = ops().Normalize(key, spec.qk_norm->key);
    }
    query = split_heads(query).mul_(spec.scale);
    key = split_heads(key);
    if (spec.inv_freq) {
      query = ops().Rotate(query, ViewOf(*spec.inv_freq), batch());
      key = ops().Rotate(key, ViewOf(*spec.inv_freq), keys);
    }
    if (WantsContacts()) AddContacts(query, key);
    if (spec.keys == AttentionKeys::kAll && !spec.distance_bias)
      return ops().Attend(query, key, value, batch());
    return AttendWithBias(spec, {query, batch()}, {key, keys}, {value, keys});
  }

  at::Tensor Activate(Activation activation, const at::Tensor& x) const {
    if (activation == Activation::kRelu) return x.relu();
    if (activation == Activation::kSilu) return at::silu(x);
    return activation == Activation::kTanhGelu ? at::gelu(x, "tanh")
                                               : ops().Gelu(x);
  }

  const Batch* encoder_batch_ = nullptr;
  at::Tensor encoder_output_;
};

class ReferenceBackend final : public Backend {
 public:
  ReferenceBackend(std::unique_ptr<const ReferenceOperators> operators,
                   int threads)
      : ops_(std::move(operators)), threads_(threads) {}

  absl::StatusOr<Block> Prepare(const BlockSpec& spec,
                                Workspace& /*workspace*/) override {
    const std::lock_guard lock(mutex_);
    std::erase_if(imported_,
                  [](const auto& entry) { return entry.first.expired(); });
    const auto import_once = [&](const HostTensor& weight) {
      at::Tensor& imported = imported_[weight.owner()];
      if (!imported.defined()) imported = ops_->Import(ViewOf(weight));
      return imported;
    };
    return std::visit(
        [&](const auto& block) -> Block {
          return [own = MapWeights<at::Tensor>(import_once)(block)](
                     Workspace& request) {
            static_cast<ReferenceWorkspace&>(request).Run(own);
          };
        },
        spec);
  }

  bool CanPrepareWhileRunning() const override {
    return ops_->options().device().is_cpu();
  }

  std::unique_ptr<Workspace> NewWorkspace() const override {
    return std::make_unique<ReferenceWorkspace>(*ops_, threads_);
  }

  absl::Status Guard(absl::FunctionRef<absl::Status()> work) const override {
    return GuardLibTorch(work);
  }

  std::map<std::string, std::string> notes() const override {
    return {{"backend", "reference"},
            {"arithmetic", std::string(ops_->options().dtype().name())}};
  }

 private:
  const std::unique_ptr<const ReferenceOperators> ops_;
  const int threads_;
  std::mutex mutex_;  // Guards `imported_`.
  // Caches imported weights, so that tied weights share one tensor.
  std::map<std::weak_ptr<const void>, at::Tensor, std::owner_less<>> imported_;
};

}  // namespace

std::unique_ptr<Backend> NewReferenceBackend(
    std::unique_ptr<const ReferenceOperators> operators, int threads) {
  return std::make_unique<ReferenceBackend>(std::move(operators), threads);
}

}  // namespace esmark::internal
