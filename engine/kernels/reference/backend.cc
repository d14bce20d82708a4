#include "engine/kernels/reference/backend.h"

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "ATen/Parallel.h"
#include "ATen/ops/gelu.h"
#include "ATen/ops/silu.h"
#include "absl/functional/function_ref.h"
#include "engine/kernels/reference/biased_attention.h"
#include "engine/kernels/tensor_array.h"

namespace esmark {
namespace {

class ReferenceBackend final : public Backend {
 public:
  ReferenceBackend(std::unique_ptr<const ReferenceOperators> operators,
                   int threads)
      : ops_(std::move(operators)), threads_(threads) {
    at::set_num_threads(threads_);
  }

  Block Prepare(const BlockSpec& spec) override {
    BlockSpec own = spec;
    for (at::Tensor* weight : WeightsOf(own)) *weight = ImportOnce(*weight);
    return std::visit([this](const auto& block) { return Compose(block); },
                      own);
  }

  void Begin(const Batch& batch) override {
    // The setting is shared with whatever else in the process uses LibTorch.
    if (at::get_num_threads() != threads_) at::set_num_threads(threads_);
    batch_ = &batch;
    sink_ = nullptr;
  }

  void Watch(AttentionSink sink) override { sink_ = std::move(sink); }

  Array ReadStream() override { return ToArray(x_); }
  at::Tensor ExportStream() override { return x_; }
  void ImportStream(const at::Tensor& stream) override {
    x_ = ops_->Import(stream);
  }
  void ImportMemory(const at::Tensor& memory, const Batch& batch) override {
    memory_ = ops_->Import(memory);
    memory_batch_ = &batch;
  }
  Array ReadLogits() override { return ToArray(logits_); }
  const Operators& operators() const override { return *ops_; }

  std::map<std::string, std::string> notes() const override {
    return {{"backend", "reference"},
            {"arithmetic", std::string(ops_->options().dtype().name())}};
  }

 private:
  using TensorKey =
      c10::weak_intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl>;

  // Tied tensors stay one tensor.
  const at::Tensor& ImportOnce(const at::Tensor& tensor) {
    at::Tensor& imported = imported_[TensorKey(tensor.getIntrusivePtr())];
    if (!imported.defined()) imported = ops_->Import(tensor);
    return imported;
  }

  // Adds `branch` of the stream to the stream, with a norm before or after.
  void AddResidual(const NormSpec& norm, bool norm_last,
                   absl::FunctionRef<at::Tensor(const at::Tensor&)> branch) {
    x_.add_(branch(norm_last ? x_ : ops_->Normalize(x_, norm)));
    if (norm_last) x_ = ops_->Normalize(x_, norm);
  }

  at::Tensor Attend(const AttentionSpec& spec, const at::Tensor& x) const {
    const bool crosses = spec.keys == AttentionSpec::Keys::kEncoder;
    const auto project = [&](const at::Tensor& in, const LinearSpec& linear) {
      return ops_->Linear(in, linear).view({in.size(0), spec.heads, -1});
    };
    at::Tensor query = project(x, spec.query).mul_(spec.scale);
    at::Tensor key = project(crosses ? memory_ : x, spec.key);
    const at::Tensor value = project(crosses ? memory_ : x, spec.value);
    if (spec.inv_freq.defined()) {
      query = ops_->Rotate(query, spec.inv_freq, *batch_);
      key = ops_->Rotate(key, spec.inv_freq, *batch_);
    }
    if (sink_) sink_(query, key);
    if (spec.keys == AttentionSpec::Keys::kAll && !spec.distance_bias.defined())
      return ops_->Attend(query, key, value, *batch_);
    const Batch& keys = crosses ? *memory_batch_ : *batch_;
    return AttendWithBias(spec, {query, *batch_}, {key, keys}, {value, keys});
  }

  at::Tensor Activate(Activation activation, const at::Tensor& x) const {
    if (activation == Activation::kRelu) return x.relu();
    if (activation == Activation::kSilu) return at::silu(x);
    return activation == Activation::kTanhGelu ? at::gelu(x, "tanh")
                                               : ops_->Gelu(x);
  }

  Block Compose(const EmbedSpec& spec) {
    return [this, spec] { x_ = ops_->Embed(spec, *batch_); };
  }

  Block Compose(AttentionSpec spec) {
    if (spec.inv_freq.defined()) spec.inv_freq = spec.inv_freq.clone();
    return [this, spec] {
      AddResidual(spec.norm, spec.norm_last, [&](const at::Tensor& x) {
        return ops_->Linear(Attend(spec, x).flatten(1), spec.output);
      });
    };
  }

  Block Compose(const FeedForwardSpec& spec) {
    return [this, spec] {
      AddResidual(spec.norm, spec.norm_last, [&](const at::Tensor& x) {
        const at::Tensor inner =
            Activate(spec.activation, ops_->Linear(x, spec.up));
        if (spec.gate.weight.defined()) inner.mul_(ops_->Linear(x, spec.gate));
        return ops_->Linear(inner, spec.down);
      });
    };
  }

  Block Compose(const NormSpec& spec) {
    return [this, spec] { x_ = ops_->Normalize(x_, spec); };
  }

  Block Compose(const HeadSpec& spec) {
    return [this, spec] { logits_ = ops_->Predict(x_, spec); };
  }

  Block Compose(const ProjectionSpec& spec) {
    return [this, spec] { logits_ = ops_->Predict(x_, spec); };
  }

  const std::unique_ptr<const ReferenceOperators> ops_;
  const int threads_;
  const Batch* batch_ = nullptr;
  AttentionSink sink_;
  at::Tensor x_;
  at::Tensor logits_;
  const Batch* memory_batch_ = nullptr;
  at::Tensor memory_;
  std::map<TensorKey, at::Tensor> imported_;
};

}  // namespace

std::unique_ptr<Backend> NewReferenceBackend(
    std::unique_ptr<const ReferenceOperators> operators, int threads) {
  return std::make_unique<ReferenceBackend>(std::move(operators), threads);
}

}  // namespace esmark
