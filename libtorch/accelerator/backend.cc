#include "libtorch/accelerator/backend.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ATen/ops/cat.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "engine/kernels/fast_blocks.h"
#include "engine/kernels/map_weights.h"
#include "libtorch/accelerator/operators.h"
#include "libtorch/accelerator/workspace.h"

namespace esmark::internal::accelerator {
namespace {

// Copies the weights of `spec` to the device of `operators`, in their dtype.
auto ImportWeights(const auto& spec, const ReferenceOperators& operators) {
  return MapWeights<at::Tensor>([&](const HostTensor& weight) {
    return operators.Import(ViewOf(weight));
  })(spec);
}

// Returns a layer whose results are `factor` times those of `linear`.
LinearSpec Scaled(const LinearSpec& linear, double factor) {
  if (factor == 1) return linear;
  return MapWeights<HostTensor>([&](const HostTensor& weight) {
    return HostTensor(ToArray(ViewOf(weight).mul(factor)));
  })(linear);
}

// Returns one layer whose output is the concatenated outputs of `layers`.
DeviceLinear Stacked(const std::vector<DeviceLinear>& layers) {
  std::vector<at::Tensor> weights;
  std::vector<at::Tensor> biases;
  bool has_bias = false;
  for (const DeviceLinear& layer : layers) {
    weights.push_back(layer.weight);
    biases.push_back(BiasOrZeros(layer));
    has_bias |= layer.bias.has_value();
  }
  return {at::cat(weights),
          has_bias ? std::optional(at::cat(biases)) : std::nullopt};
}

class AcceleratorBackend final : public Backend {
 public:
  AcceleratorBackend(const at::TensorOptions& options,
                     absl::Span<const PackedKernel> kernels, int threads)
      : ops_(options, kernels),
        stream_ops_(StreamOptions(options)),
        threads_(threads) {}

  absl::StatusOr<Block> Prepare(const BlockSpec& spec,
                                Workspace& /*workspace*/) override {
    ABSL_RETURN_IF_ERROR(CheckFastBackendsImplement(spec));
    return std::visit(
        [&](const auto& block) -> Block {
          return [own = Upload(block)](Workspace& request) {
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
    std::map<std::string, std::string> notes = {
        {"backend", "fast"},
        {"attention", std::string(attention_)},
        {"residual", adds_in_matmul_ ? "added by the matmul" : "added apart"},
        {"arithmetic", std::string(ops_.options().dtype().name())}};
    if (const auto wrong = ops_.WrongKernels(); !wrong.empty())
      notes[kWrongKernelsNote] = absl::StrJoin(wrong, ", ");
    return notes;
  }

 private:
  FusedAttention Upload(AttentionSpec host) {
    host.output = Scaled(host.output, host.residual_scale);
    const DeviceAttention spec = ImportWeights(host, ops_);
    const PackedKernel* kernel =
        ops_.KernelFor(spec.query.weight.size(0) / spec.heads);
    if (kernel != nullptr) attention_ = kernel->name;
    return {.norm = spec.norm,
            .qkv = Stacked({spec.query, spec.key, spec.value}),
            .qk_norm = spec.qk_norm,
            .output = AsResidual(spec.output, host.output),
            .heads = spec.heads,
            .scale = spec.scale,
            .inv_freq = spec.inv_freq,
            .kernel = kernel};
  }

  FusedFeedForward Upload(FeedForwardSpec host) {
    host.down = Scaled(host.down, host.residual_scale);
    const DeviceFeedForward spec = ImportWeights(host, ops_);
    return {spec.norm, spec.gate ? Stacked({spec.up, *spec.gate}) : spec.up,
            AsResidual(spec.down, host.down), spec.gate.has_value()};
  }

  // The other blocks are about 1% of the work, and run in the residual stream's
  // dtype.
  template <template <typename> typename Spec>
  Spec<at::Tensor> Upload(const Spec<HostTensor>& host) {
    return ImportWeights(host, stream_ops_);
  }

  ResidualLinear AsResidual(const DeviceLinear& linear,
                            const LinearSpec& host) {
    adds_in_matmul_ = ops_.CanAddInMatmul();
    return {linear.weight,
            adds_in_matmul_ && host.bias
                ? ImportWeights(*host.bias, stream_ops_)
                : linear.bias,
            adds_in_matmul_};
  }

  const DeviceOperators ops_;
  const ReferenceOperators stream_ops_;
  const int threads_;
  std::string_view attention_ = "length buckets";
  bool adds_in_matmul_ = false;
};

}  // namespace

std::unique_ptr<Backend> NewBackend(const at::TensorOptions& options,
                                    absl::Span<const PackedKernel> kernels,
                                    int threads) {
  return std::make_unique<AcceleratorBackend>(options, kernels, threads);
}

}  // namespace esmark::internal::accelerator
