#include "engine/kernels/cpu/backend.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <numbers>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/kernels/cpu/executor.h"
#include "engine/kernels/cpu/operators.h"
#include "engine/kernels/cpu/packing.h"
#include "engine/kernels/cpu/rotary_table.h"
#include "engine/kernels/tensor_array.h"

// Unless it is watched, no block calls ATen while it runs: OpenMP's threads
// would go on spinning afterwards, on the cores that ours need.

namespace esmark::cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Isa& isa, Format format, int threads,
             std::chrono::microseconds spin_time)
      : format_(format),
        executor_(isa, threads, spin_time),
        operators_(NewOperators(executor_, format)) {}

  Block Prepare(const BlockSpec& spec) override {
    return std::visit([this](const auto& block) { return Fuse(block); }, spec);
  }

  void Begin(const Batch& batch) override {
    executor_.Begin(batch);
    laid_out_ = nullptr;
    sink_ = nullptr;
  }

  void Watch(AttentionSink sink) override { sink_ = std::move(sink); }

  Array ReadStream() override { return executor_.Read(stream_, width_); }
  at::Tensor ExportStream() override { return ToTensor(ReadStream()); }

  void ImportStream(const at::Tensor& stream) override {
    const Array rows = ToArray(stream);
    StartStream(Size(stream, 1), [&](int token) {
      return Executor::TokenSource{rows.row(token).data()};
    });
  }

  Array ReadLogits() override { return executor_.Read(logits_, logit_count_); }
  const Operators& operators() const override { return *operators_; }

  std::map<std::string, std::string> notes() const override {
    return {{"backend", "fast"},
            {"isa", std::string(executor_.isa().name)},
            {"arithmetic", std::string(TraitsOf(format_).description)}};
  }

 private:
  void StartStream(int width,
                   absl::FunctionRef<Executor::TokenSource(int token)> source) {
    width_ = width;
    stream_ = executor_.Allocate(stream_buffer_, Padded(width));
    executor_.Write(stream_, width, source);
  }

  Block Fuse(const EmbedSpec& spec) {
    const auto copy = [](const at::Tensor& table) {
      return table.defined()
                 ? std::vector(Values(table).begin(), Values(table).end())
                 : std::vector<float>();
    };
    return [this, width = Size(spec.table, 1), table = copy(spec.table),
            dropout = spec.dropout, positions = copy(spec.positions),
            rule = spec.position_rule] {
      const Batch& batch = executor_.batch();
      scales_.assign(batch.tokens(), 1);
      if (dropout) dropout->Scales(batch, scales_);
      batch.PositionRows(rule, position_rows_);
      StartStream(width, [&](int token) {
        return Executor::TokenSource{
            &table[size_t{1} * batch.ids[token] * width], scales_[token],
            positions.empty()
                ? nullptr
                : &positions[size_t{1} * position_rows_[token] * width]};
      });
    };
  }

  Block Fuse(const AttentionSpec& spec) {
    const HeadLayout layout = {spec.heads,
                               Padded(Size(spec.query.weight, 0) / spec.heads)};
    return [this, layout, norm = PackNorm(spec.norm),
            fused = PackQkv(spec, format_, executor_),
            output = PackOutput(spec, format_, executor_),
            table = SharedTable(spec.inv_freq, layout),
            scale = static_cast<float>(spec.scale * std::numbers::log2e)] {
      const Tiles qkv = executor_.Allocate(
          wide_buffer_, layout.Rows(FeaturesPerLane(format_)));
      const Tiles context =
          executor_.Allocate(narrow_buffer_, output.operand_rows());
      executor_.Linear(
          &norm, stream_, fused,
          {Epilogue::kRotate, qkv, {layout, Turns(*table, layout), scale}});
      if (sink_) Show(qkv, layout);
      executor_.Attend(format_, layout, qkv, context);
      executor_.Linear(nullptr, context, output, {Epilogue::kAdd, stream_});
    };
  }

  Block Fuse(const FeedForwardSpec& spec) {
    return [this, norm = PackNorm(spec.norm),
            up = PackLinear(spec.up, format_, executor_),
            down = PackLinear(spec.down, format_, executor_)] {
      executor_.FeedForward(norm, up, down, stream_, wide_buffer_);
    };
  }

  Block Fuse(const NormSpec& spec) {
    return
        [this, norm = PackNorm(spec)] { executor_.Normalize(norm, stream_); };
  }

  // The head is about 1% of the work, so it is always fp32.
  Block Fuse(const HeadSpec& spec) {
    logit_count_ = Size(spec.decoder.weight, 0);
    return [this, dense = PackLinear(spec.dense, Format::kFp32, executor_),
            norm = PackNorm(spec.norm),
            decoder = PackLinear(spec.decoder, Format::kFp32, executor_)] {
      const Tiles inner = executor_.Allocate(wide_buffer_, dense.outputs());
      logits_ = executor_.Allocate(narrow_buffer_, decoder.outputs());
      executor_.Linear(nullptr, stream_, dense, {Epilogue::kGelu, inner});
      executor_.Linear(&norm, inner, decoder, {Epilogue::kStore, logits_});
    };
  }

  Block Fuse(const ProjectionSpec& spec) {
    logit_count_ = Size(spec.output.weight, 0);
    std::optional<PackedLinear> dense;
    if (spec.dense.weight.defined())
      dense.emplace(PackLinear(spec.dense, Format::kFp32, executor_));
    return [this, dense = std::move(dense),
            output = PackLinear(spec.output, Format::kFp32, executor_)] {
      Tiles in = stream_;
      if (dense) {
        in = executor_.Allocate(wide_buffer_, dense->outputs());
        executor_.Linear(nullptr, stream_, *dense, {Epilogue::kStore, in});
        executor_.Tanh(in);
      }
      logits_ = executor_.Allocate(narrow_buffer_, output.outputs());
      executor_.Linear(nullptr, in, output, {Epilogue::kStore, logits_});
    };
  }

  // Every layer has its own inv_freq, but they are equal in any real model.
  // Without one, every turn is by zero.
  RotaryTable* SharedTable(const at::Tensor& inv_freq, HeadLayout layout) {
    std::vector<float> values(layout.size / 2);
    if (inv_freq.defined()) std::ranges::copy(Values(inv_freq), values.begin());
    if (tables_.empty() || tables_.back().inv_freq() != values) {
      tables_.emplace_back(std::move(values));
    }
    return &tables_.back();
  }

  // Queries and keys have their features in the same order, which is all that
  // their products depend on.
  void Show(Tiles qkv, HeadLayout layout) {
    const int per_lane = FeaturesPerLane(format_);
    at::Tensor both =
        ToTensor(executor_.Read(qkv, 2 * layout.width() / per_lane));
    if (per_lane == 2) both = both.view(at::kBFloat16).to(at::kFloat);
    both = both.unflatten(1, {2, layout.heads, layout.size});
    sink_(both.select(1, 0).mul_(std::numbers::ln2), both.select(1, 1));
  }

  Tiles Turns(RotaryTable& table, HeadLayout layout) {
    const Tiles turns = executor_.Allocate(turns_buffer_, layout.size);
    if (std::exchange(laid_out_, &table) != &table)
      table.LayOut(executor_.batch(), turns);
    return turns;
  }

  const Format format_;
  Executor executor_;
  const std::unique_ptr<Operators> operators_;
  std::deque<RotaryTable> tables_;
  AttentionSink sink_;
  int width_ = 0;
  int logit_count_ = 0;

  // The workspace. Blocks take turns with the wide and narrow buffers.
  Buffer stream_buffer_;
  Buffer wide_buffer_;
  Buffer narrow_buffer_;
  Buffer turns_buffer_;
  Tiles stream_;
  Tiles logits_;
  const RotaryTable* laid_out_ = nullptr;
  std::vector<float> scales_;
  std::vector<int32_t> position_rows_;
};

}  // namespace

std::unique_ptr<Backend> NewBackend(const Isa& isa, Format format, int threads,
                                    std::chrono::microseconds spin_time) {
  return std::make_unique<CpuBackend>(isa, format, threads, spin_time);
}

}  // namespace esmark::cpu
