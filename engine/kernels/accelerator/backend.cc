#include "engine/kernels/accelerator/backend.h"

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "ATen/Parallel.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/gelu.h"
#include "ATen/ops/tensor.h"
#include "absl/types/span.h"
#include "engine/kernels/accelerator/device_batch.h"
#include "engine/kernels/accelerator/operators.h"
#include "engine/kernels/accelerator/rotary_table.h"
#include "engine/kernels/tensor_array.h"

namespace esmark::accelerator {
namespace {

class AcceleratorBackend final : public Backend {
 public:
  AcceleratorBackend(const at::TensorOptions& options,
                     absl::Span<const PackedKernel> kernels)
      : ops_(options, kernels) {}

  Block Prepare(const BlockSpec& spec) override {
    BlockSpec own = spec;
    for (at::Tensor* weight : WeightsOf(own)) *weight = ops_.Import(*weight);
    return std::visit([this](const auto& block) { return Fuse(block); }, own);
  }

  void Begin(const Batch& batch) override {
    batch_ = &batch;
    layout_ = std::make_unique<DeviceBatch>(batch, ops_.options());
    turned_by_ = nullptr;
    sink_ = nullptr;
  }

  void Watch(AttentionSink sink) override { sink_ = std::move(sink); }

  Array ReadStream() override { return ToArray(x_); }
  Array ReadMeans() override { return ToArray(layout_->Means(x_)); }
  at::Tensor ExportStream() override { return x_; }
  void ImportStream(const at::Tensor& stream) override {
    x_ = ops_.Import(stream);
  }
  Array ReadLogits() override { return ToArray(logits_); }
  const Operators& operators() const override { return ops_; }

  std::map<std::string, std::string> notes() const override {
    return {{"backend", "fast"},
            {"attention", std::string(attention_)},
            {"arithmetic", std::string(ops_.options().dtype().name())}};
  }

 private:
  template <typename T>
  at::Tensor OnDevice(const std::vector<T>& values) const {
    return Upload(at::tensor(values), ops_.options().device());
  }

  // Each token's factor under token dropout.
  std::vector<float> Scales(const EmbedSpec::TokenDropout& dropout) const {
    std::vector<float> scales;
    dropout.Scales(*batch_, scales);
    return scales;
  }

  Block Fuse(const EmbedSpec& spec) {
    return [this, spec] {
      x_ = spec.table.index_select(0, OnDevice(batch_->ids));
      if (spec.dropout) x_.mul_(OnDevice(Scales(*spec.dropout)).unsqueeze(1));
      if (!spec.positions.defined()) return;
      std::vector<int32_t> rows;
      batch_->PositionRows(spec.position_rule, rows);
      x_.add_(spec.positions.index_select(0, OnDevice(rows)));
    };
  }

  Block Fuse(const AttentionSpec& spec) {
    const int64_t heads = spec.heads;
    const PackedKernel* kernel =
        ops_.KernelFor(spec.query.weight.size(0) / heads);
    if (kernel != nullptr) attention_ = kernel->name;
    const LinearSpec fused = {
        at::cat({spec.query.weight, spec.key.weight, spec.value.weight}),
        at::cat({spec.query.bias, spec.key.bias, spec.value.bias})};
    return [this, heads, kernel, fused, norm = spec.norm, output = spec.output,
            scale = spec.scale, table = SharedTable(spec.inv_freq)] {
      const at::Tensor qkv = ops_.Linear(ops_.Normalize(x_, norm), fused)
                                 .unflatten(1, {3 * heads, -1});
      at::Tensor qk = qkv.narrow(1, 0, 2 * heads);
      if (table != nullptr) {
        if (std::exchange(turned_by_, table) != table)
          turns_ = table->For(*layout_);
        qk = turns_.Rotate(qk);
      }
      if (sink_)
        sink_(qk.narrow(1, 0, heads).mul(scale), qk.narrow(1, heads, heads));
      const at::Tensor context =
          layout_->Attend({qk.narrow(1, 0, heads), qk.narrow(1, heads, heads),
                           qkv.narrow(1, 2 * heads, heads), scale},
                          kernel);
      x_.add_(ops_.Linear(context.flatten(1), output));
    };
  }

  // LibTorch's fused product and GELU is the tanh form on CUDA, so they stay
  // apart.
  Block Fuse(const FeedForwardSpec& spec) {
    return [this, spec] {
      at::Tensor inner = ops_.Linear(ops_.Normalize(x_, spec.norm), spec.up);
      x_.add_(ops_.Linear(at::gelu_(inner), spec.down));
    };
  }

  Block Fuse(const NormSpec& spec) {
    return [this, spec] { x_ = ops_.Normalize(x_, spec); };
  }

  Block Fuse(const HeadSpec& spec) {
    return [this, spec] { logits_ = ops_.Predict(x_, spec); };
  }

  Block Fuse(const ProjectionSpec& spec) {
    return [this, spec] { logits_ = ops_.Predict(x_, spec); };
  }

  // Every layer has its own inv_freq, but they are equal in any real model.
  RotaryTable* SharedTable(const at::Tensor& inv_freq) {
    if (!inv_freq.defined()) return nullptr;
    if (tables_.empty() || !tables_.back().inv_freq().equal(inv_freq))
      tables_.emplace_back(inv_freq, ops_.options());
    return &tables_.back();
  }

  const DeviceOperators ops_;
  std::string_view attention_ = "length buckets";
  std::deque<RotaryTable> tables_;

  const Batch* batch_ = nullptr;
  std::unique_ptr<DeviceBatch> layout_;
  const RotaryTable* turned_by_ = nullptr;
  Turns turns_;
  AttentionSink sink_;
  at::Tensor x_;
  at::Tensor logits_;
};

}  // namespace

std::unique_ptr<Backend> NewBackend(const at::TensorOptions& options,
                                    absl::Span<const PackedKernel> kernels,
                                    int threads) {
  at::set_num_threads(threads);
  return std::make_unique<AcceleratorBackend>(options, kernels);
}

}  // namespace esmark::accelerator
