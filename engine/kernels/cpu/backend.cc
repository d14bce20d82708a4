#include "engine/kernels/cpu/backend.h"

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <numbers>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/kernels/cpu/executor.h"
#include "engine/kernels/cpu/operators.h"
#include "engine/kernels/cpu/packing.h"
#include "engine/kernels/cpu/rotary_table.h"

// No block calls ATen while it runs: OpenMP's threads would go on spinning
// afterwards, on the cores that ours need.

namespace esmark::cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Isa& isa, Format format, int threads)
      : format_(format),
        executor_(isa, threads),
        operators_(NewOperators(executor_, format)) {}

  Block Prepare(const BlockSpec& spec) override {
    return std::visit([this](const auto& block) { return Fuse(block); }, spec);
  }

  void Begin(const Batch& batch) override {
    executor_.Begin(batch);
    laid_out_ = nullptr;
  }

  Array ReadStream() override { return executor_.Read(stream_, width_); }
  Array ReadLogits() override { return executor_.Read(logits_, vocabulary_); }
  const Operators& operators() const override { return *operators_; }

  std::map<std::string, std::string> notes() const override {
    return {{"backend", "fast"},
            {"isa", std::string(executor_.isa().name)},
            {"arithmetic", std::string(TraitsOf(format_).description)}};
  }

 private:
  Block Fuse(const EmbedSpec& spec) {
    width_ = Size(spec.table, 1);
    return [this, table = spec.table.clone(), dropout = spec.dropout] {
      const Batch& batch = executor_.batch();
      scales_.assign(batch.tokens(), 1);
      for (int i = 0; dropout && i < batch.sequences(); ++i) {
        const auto scale = static_cast<float>(
            dropout->kept_in_training / (1 - batch.Share(i, dropout->mask_id)));
        for (int token = batch.offsets[i]; token < batch.offsets[i + 1];
             ++token) {
          scales_[token] =
              batch.ids[token] == dropout->mask_id ? 0 * scale : scale;
        }
      }
      const float* rows = Values(table).data();
      stream_ = executor_.Allocate(stream_buffer_, Padded(width_));
      executor_.Write(stream_, width_, [&](int token) {
        return std::pair(rows + ptrdiff_t{batch.ids[token]} * width_,
                         scales_[token]);
      });
    };
  }

  Block Fuse(const AttentionSpec& spec) {
    const HeadLayout layout = {spec.heads,
                               Padded(Size(spec.query.weight, 0) / spec.heads)};
    return [this, layout, norm = PackNorm(spec.norm),
            fused = PackQkv(spec, format_, executor_),
            output = PackOutput(spec, format_, executor_),
            table = SharedTable(spec.inv_freq),
            scale = static_cast<float>(spec.scale * std::numbers::log2e)] {
      const Tiles qkv = executor_.Allocate(
          wide_buffer_, layout.Rows(FeaturesPerLane(format_)));
      const Tiles context =
          executor_.Allocate(narrow_buffer_, output.operand_rows());
      executor_.Linear(
          &norm, stream_, fused,
          {Epilogue::kRotate, qkv, {layout, Turns(*table, layout), scale}});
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
    vocabulary_ = Size(spec.decoder.weight, 0);
    return [this, dense = PackLinear(spec.dense, Format::kFp32, executor_),
            norm = PackNorm(spec.norm),
            decoder = PackLinear(spec.decoder, Format::kFp32, executor_)] {
      const Tiles inner = executor_.Allocate(wide_buffer_, dense.outputs());
      logits_ = executor_.Allocate(narrow_buffer_, decoder.outputs());
      executor_.Linear(nullptr, stream_, dense, {Epilogue::kGelu, inner});
      executor_.Linear(&norm, inner, decoder, {Epilogue::kStore, logits_});
    };
  }

  // Every layer has its own inv_freq, but they are equal in any real model.
  RotaryTable* SharedTable(const at::Tensor& inv_freq) {
    std::vector<float> values(Values(inv_freq).begin(), Values(inv_freq).end());
    if (tables_.empty() || tables_.back().inv_freq() != values) {
      tables_.emplace_back(std::move(values));
    }
    return &tables_.back();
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
  int width_ = 0;
  int vocabulary_ = 0;

  // The workspace. Blocks take turns with the wide and narrow buffers.
  Buffer stream_buffer_;
  Buffer wide_buffer_;
  Buffer narrow_buffer_;
  Buffer turns_buffer_;
  Tiles stream_;
  Tiles logits_;
  const RotaryTable* laid_out_ = nullptr;
  std::vector<float> scales_;
};

}  // namespace

std::unique_ptr<Backend> NewBackend(const Isa& isa, Format format,
                                    int threads) {
  return std::make_unique<CpuBackend>(isa, format, threads);
}

}  // namespace esmark::cpu
