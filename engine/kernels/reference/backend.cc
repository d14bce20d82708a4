#include "engine/kernels/reference/backend.h"

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "ATen/Parallel.h"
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
    return std::visit([this](const auto& block) { return Compose(block); },
                      spec);
  }

  void Begin(const Batch& batch) override {
    // The setting is shared with whatever else in the process uses LibTorch.
    if (at::get_num_threads() != threads_) at::set_num_threads(threads_);
    batch_ = &batch;
  }

  Array ReadStream() override { return ToArray(x_); }
  Array ReadLogits() override { return ToArray(logits_); }
  const Operators& operators() const override { return *ops_; }

  std::map<std::string, std::string> notes() const override {
    return {{"backend", "reference"}};
  }

 private:
  LinearSpec Import(const LinearSpec& linear) const {
    return {ops_->Import(linear.weight), ops_->Import(linear.bias)};
  }

  NormSpec Import(const NormSpec& norm) const {
    return {ops_->Import(norm.weight), ops_->Import(norm.bias), norm.epsilon};
  }

  Block Compose(EmbedSpec embed) {
    embed.table = ops_->Import(embed.table);
    return [this, embed] { x_ = ops_->Embed(embed, *batch_); };
  }

  Block Compose(AttentionSpec a) {
    a.norm = Import(a.norm);
    for (LinearSpec* linear : {&a.query, &a.key, &a.value, &a.output}) {
      *linear = Import(*linear);
    }
    a.inv_freq = a.inv_freq.clone();
    return [this, a] {
      const at::Tensor normed = ops_->Normalize(x_, a.norm);
      const auto project = [&](const LinearSpec& linear) {
        return ops_->Linear(normed, linear).view({x_.size(0), a.heads, -1});
      };
      const at::Tensor context = ops_->Attend(
          ops_->Rotate(project(a.query).mul_(a.scale), a.inv_freq, *batch_),
          ops_->Rotate(project(a.key), a.inv_freq, *batch_), project(a.value),
          *batch_);
      x_.add_(ops_->Linear(context.flatten(1), a.output));
    };
  }

  Block Compose(const FeedForwardSpec& spec) {
    return [this, norm = Import(spec.norm), up = Import(spec.up),
            down = Import(spec.down)] {
      const at::Tensor inner = ops_->Linear(ops_->Normalize(x_, norm), up);
      x_.add_(ops_->Linear(ops_->Gelu(inner), down));
    };
  }

  Block Compose(const NormSpec& spec) {
    return [this, norm = Import(spec)] { x_ = ops_->Normalize(x_, norm); };
  }

  Block Compose(const HeadSpec& spec) {
    return [this, dense = Import(spec.dense), norm = Import(spec.norm),
            decoder = Import(spec.decoder)] {
      const at::Tensor inner = ops_->Gelu(ops_->Linear(x_, dense));
      logits_ = ops_->Linear(ops_->Normalize(inner, norm), decoder);
    };
  }

  const std::unique_ptr<const ReferenceOperators> ops_;
  const int threads_;
  const Batch* batch_ = nullptr;
  at::Tensor x_;
  at::Tensor logits_;
};

}  // namespace

std::unique_ptr<Backend> NewReferenceBackend(
    std::unique_ptr<const ReferenceOperators> operators, int threads) {
  return std::make_unique<ReferenceBackend>(std::move(operators), threads);
}

}  // namespace esmark
