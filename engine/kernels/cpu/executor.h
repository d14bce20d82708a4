#ifndef ESMARK_ENGINE_KERNELS_CPU_EXECUTOR_H_
#define ESMARK_ENGINE_KERNELS_CPU_EXECUTOR_H_

#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "engine/kernels/batch.h"
#include "engine/kernels/cpu/isa.h"
#include "engine/kernels/cpu/work_split.h"

namespace esmark::cpu {

// Runs kernels over a whole batch, on all threads. Once its storage has grown
// to fit, it allocates nothing.
class Executor {
 public:
  // Finishes a slice of a linear layer, whose first tile is given.
  using Finish =
      absl::FunctionRef<void(const Kernels&, const LinearTask&, int tile)>;

  Executor(const Isa& isa, int threads)
      : isa_(isa), pool_(threads), scratch_(threads) {}

  const Isa& isa() const { return isa_; }
  Geometry geometry() const { return isa_.fp32_kernels->geometry(); }
  const Batch& batch() const { return *batch_; }

  // `batch` must live for as long as the calls below are made.
  void Begin(const Batch& batch) { batch_ = &batch; }

  PackedLinear Pack(absl::Span<const LinearRow> rows, int inputs,
                    Format format) {
    return {rows, inputs, format, geometry(), pool_};
  }

  // Returns `rows` rows for each token of the batch, in `buffer`.
  Tiles Allocate(Buffer& buffer, int rows) const;

  // Overwrites `tiles` with `features` values for each token, from the row and
  // scale that `source` gives. Unused rows and lanes become zero.
  void Write(
      Tiles tiles, int features,
      absl::FunctionRef<std::pair<const float*, float>(int token)> source);

  // Returns the first `features` fp32 rows, as [tokens, features].
  Array Read(Tiles tiles, int features);

  // In place, in fp32.
  void Normalize(const PackedNorm& norm, Tiles tiles);

  // Multiplies `in` by `linear`. With a `norm`, `in` is fp32 and is normed on
  // the way, a block at a time; without, it is an operand.
  void Linear(const PackedNorm* norm, Tiles in, const PackedLinear& linear,
              Tiles out, Finish finish);

  // stream += down(gelu(up(norm(stream)))). May use `spare`.
  void FeedForward(const PackedNorm& norm, const PackedLinear& up,
                   const PackedLinear& down, Tiles stream, Buffer& spare);

  void Attend(Format format, HeadLayout layout, Tiles qkv, Tiles out);

 private:
  struct Scratch {
    Buffer normed;
    Buffer inner;
    Buffer kernel;
  };

  // Returns `rows` rows for each token of `slice`, in `buffer`.
  Tiles Allocate(Buffer& buffer, int rows, const LinearSlice& slice) const;

  int tiles() const {
    return DivideUp(batch_->tokens(), geometry().tile_tokens());
  }

  const Isa& isa_;
  ThreadPool pool_;
  std::vector<Scratch> scratch_;  // For each thread.
  const Batch* batch_ = nullptr;
  std::vector<LinearSlice> linear_slices_;
  std::vector<AttentionSlice> attention_slices_;
};

// The usual ways to finish a linear layer.
inline void Store(const Kernels& kernels, const LinearTask& task,
                  int /*tile*/) {
  kernels.Project(task);
}
inline void Add(const Kernels& kernels, const LinearTask& task, int /*tile*/) {
  kernels.ProjectAndAdd(task);
}
inline void Gelu(const Kernels& kernels, const LinearTask& task, int /*tile*/) {
  kernels.ProjectAndGelu(task);
}
inline auto Rotate(const RotaryArguments& rotary) {
  return [rotary](const Kernels& kernels, const LinearTask& task, int tile) {
    kernels.ProjectAndRotate(
        task, {rotary.layout, rotary.turns.From(tile), rotary.query_scale});
  };
}

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_EXECUTOR_H_
