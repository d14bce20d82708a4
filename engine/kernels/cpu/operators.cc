#include "engine/kernels/cpu/operators.h"

#include <array>
#include <cstdint>
#include <memory>
#include <numbers>
#include <vector>

#include "ATen/ops/cat.h"
#include "ATen/ops/constant_pad_nd.h"
#include "ATen/ops/from_blob.h"
#include "absl/functional/function_ref.h"
#include "engine/kernels/cpu/packing.h"
#include "engine/kernels/cpu/rotary_table.h"

namespace esmark::cpu {
namespace {

at::Tensor PadFeatures(const at::Tensor& x) {
  return at::constant_pad_nd(x, {0, Padded(Size(x, -1)) - Size(x, -1)});
}

class CpuOperators final : public Operators {
 public:
  CpuOperators(Executor& executor, Format format)
      : executor_(executor), format_(format), pack_(FeaturesPerLane(format)) {}

  at::Tensor Import(const at::Tensor& tensor) const override {
    return tensor.to(at::kFloat).contiguous().clone();
  }

  at::Tensor Linear(const at::Tensor& x,
                    const LinearSpec& linear) const override {
    const PackedLinear packed = PackLinear(linear, format_, executor_);
    return OnTiles(ToOperand(x), packed.outputs(),
                   [&](Tiles in, Tiles out) {
                     executor_.Linear(nullptr, in, packed,
                                      {Epilogue::kStore, out});
                   })
        .narrow(1, 0, linear.weight.size(0));
  }

  at::Tensor Normalize(const at::Tensor& x,
                       const NormSpec& norm) const override {
    const int rows = Padded(Size(x, 1)) / pack_;
    const at::Tensor words =
        OnTiles(PadFeatures(x), rows, [&](Tiles in, Tiles out) {
          executor_.isa().KernelsFor(format_).Normalize(PackNorm(norm), in,
                                                        Vectors(x), out);
        });
    return FromOperand(words, Size(x, 1));
  }

  at::Tensor Gelu(const at::Tensor& x) const override {
    return FromOperand(Finish(PadFeatures(x), Epilogue::kGelu), Size(x, 1));
  }

  at::Tensor Rotate(const at::Tensor& x, const at::Tensor& inv_freq,
                    const Batch& batch) const override {
    const int size = Size(x, 2);
    const HeadLayout layout = {Size(x, 1), Padded(size)};
    Buffer buffer;
    executor_.Begin(batch);
    const Tiles turns = executor_.Allocate(buffer, layout.size);
    RotaryTable({Values(inv_freq).begin(), Values(inv_freq).end()})
        .LayOut(batch, turns);

    const at::Tensor paired =
        x.unflatten(2, {2, -1}).transpose(2, 3).flatten(2);
    const at::Tensor words = Finish(PadFeatures(paired).flatten(1),
                                    Epilogue::kRotate, {layout, turns});
    return FromHeads(words, layout, size)
        .unflatten(2, {-1, 2})
        .transpose(2, 3)
        .flatten(2);
  }

  at::Tensor Attend(const at::Tensor& query, const at::Tensor& key,
                    const at::Tensor& value,
                    const Batch& batch) const override {
    const HeadLayout layout = {Size(query, 1), Padded(Size(query, 2))};
    const auto flat = [](const at::Tensor& x) {
      return PadFeatures(x).flatten(1);
    };
    const at::Tensor qkv =
        at::cat({ToOperand(flat(query.mul(std::numbers::log2e))),
                 ToOperand(flat(key)), flat(value)},
                1);
    const at::Tensor words =
        OnTiles(qkv, layout.width() / pack_, [&](Tiles in, Tiles out) {
          executor_.Begin(batch);
          executor_.Attend(format_, layout, in, out);
        });
    return FromHeads(words, layout, Size(query, 2));
  }

 private:
  // [tokens, features] to [tokens, words], and back.
  at::Tensor ToOperand(const at::Tensor& x) const {
    const at::Tensor padded = PadFeatures(x).contiguous();
    return pack_ == 1 ? padded : padded.to(at::kBFloat16).view(at::kFloat);
  }
  at::Tensor FromOperand(const at::Tensor& words, int features) const {
    return (pack_ == 1 ? words : words.view(at::kBFloat16))
        .narrow(1, 0, features)
        .to(at::kFloat);
  }
  at::Tensor FromHeads(const at::Tensor& words, HeadLayout layout,
                       int size) const {
    return FromOperand(words, layout.width())
        .unflatten(1, {layout.heads, -1})
        .narrow(2, 0, size);
  }

  // Lays `words` out in tiles, and returns the `rows` rows that `run` writes.
  at::Tensor OnTiles(const at::Tensor& words, int rows,
                     absl::FunctionRef<void(Tiles in, Tiles out)> run) const {
    Batch batch;
    batch.Add(std::vector<int32_t>(words.size(0)));
    executor_.Begin(batch);
    std::array<Buffer, 2> buffers;
    const Tiles in = executor_.Allocate(buffers[0], Size(words, 1));
    const Tiles out = executor_.Allocate(buffers[1], rows);
    const auto by_token = [&](Tiles tiles) {
      const int count = DivideUp(batch.tokens(), tiles.tile_tokens);
      return at::from_blob(tiles.data, {count, tiles.rows, tiles.tile_tokens})
          .transpose(1, 2);
    };
    const int64_t spare =
        RoundUp(batch.tokens(), in.tile_tokens) - batch.tokens();
    by_token(in).copy_(at::constant_pad_nd(words, {0, 0, 0, spare})
                           .unflatten(0, {-1, in.tile_tokens}));
    run(in, out);
    return by_token(out)
        .flatten(0, 1)
        .narrow(0, 0, batch.tokens())
        .clone(at::MemoryFormat::Contiguous);
  }

  // Returns the operand that `epilogue` makes of a linear layer's result `y`.
  at::Tensor Finish(const at::Tensor& y, Epilogue epilogue,
                    RotaryArguments rotary = {}) const {
    return OnTiles(y, Size(y, 1) / pack_, [&](Tiles in, Tiles out) {
      executor_.isa().KernelsFor(format_).Finish(in, Vectors(y),
                                                 {epilogue, out, rotary});
    });
  }

  int Vectors(const at::Tensor& x) const {
    return DivideUp(Size(x, 0), executor_.geometry().lanes);
  }

  Executor& executor_;
  const Format format_;
  const int pack_;
};

}  // namespace

std::unique_ptr<Operators> NewOperators(Executor& executor, Format format) {
  return std::make_unique<CpuOperators>(executor, format);
}

}  // namespace esmark::cpu
