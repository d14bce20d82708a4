#ifndef ESMARK_ENGINE_KERNELS_CPU_EXECUTOR_H_
#define ESMARK_ENGINE_KERNELS_CPU_EXECUTOR_H_

#include <chrono>
#include <cstddef>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "base/threads/thread_pool.h"
#include "engine/kernels/batch.h"
#include "engine/kernels/cpu/isa.h"
#include "engine/kernels/cpu/work_split.h"

namespace esmark::internal::cpu {

// Runs kernels over a whole batch, on all threads. Once its storage has grown
// to fit, it allocates nothing.
class Executor {
 public:
  // A token's features are values * scale + addends.
  struct TokenSource {
    const float* values = nullptr;
    float scale = 1;
    const float* addends = nullptr;  // Null for none.
  };

  Executor(const Isa& isa, int threads, std::chrono::microseconds spin_time)
      : isa_(isa), pool_(threads, spin_time), scratch_(threads) {}

  const Isa& isa() const { return isa_; }
  Geometry geometry() const {
    return isa_.KernelsFor(Format::kFp32).geometry();
  }
  const Batch& batch() const { return *batch_; }

  // Sets the batch that the methods below work on. It must stay alive while
  // they are called.
  void Begin(const Batch& batch) { batch_ = &batch; }

  // Returns a packed linear layer with an output for each of `rows`, each of
  // which has `inputs` weights. By choosing the rows, a caller can fuse,
  // reorder and pad layers without another copy. `input_factors` is as for
  // Kernels::Pack().
  PackedLinear Pack(absl::Span<const LinearRow> rows, int inputs, Format format,
                    absl::Span<const float> input_factors = {});

  // Returns `rows` rows for each token of the batch, in `buffer`.
  template <typename Element = float>
  BasicTiles<Element> Allocate(Buffer& buffer, int rows) const {
    return Allocate<Element>(buffer, rows, tiles() * kTileVectors);
  }

  // Overwrites `tiles` with `features` values for each token. Unused rows and
  // lanes become zero.
  void Write(Tiles tiles, int features,
             absl::FunctionRef<TokenSource(int token)> source);

  // Returns the first `features` fp32 rows, as [tokens, features].
  Array Read(Tiles tiles, int features);

  // Returns the mean of each sequence's tokens, without its first and last,
  // with shape [sequences, features].
  Array ReadMeans(Tiles tiles, int features);

  // These two work in place, in fp32.
  void Normalize(const PackedNorm& norm, Tiles tiles);
  void Tanh(Tiles tiles);

  // Multiplies `in` by `linear`.
  void Linear(Operand in, const PackedLinear& linear, const Epilogue& epilogue);

  // Multiplies norm(in) by `linear`. It normalises a block at a time.
  void Linear(const PackedNorm& norm, Tiles in, const PackedLinear& linear,
              const Epilogue& epilogue);

  // Normalizes the queries and keys of a fused projection in place, and then
  // passes all of it through `epilogue`, if there is one.
  void NormalizeQk(const PackedQkNorm& norm, Tiles qkv, Format format,
                   const std::optional<RotateTo>& epilogue);

  // Adds the feed-forward block's result to `stream`. May use `spare` for the
  // inner activations.
  void FeedForward(const PackedFeedForward& block, Tiles stream, Buffer& spare);

  // Computes self-attention for every sequence and head, from the fused
  // projection `qkv`.
  void Attend(Format format, HeadLayout layout, Operand qkv, Operand out);

  // Runs tasks 0 to `count` - 1 on all threads, each with its thread's scratch.
  void ForEach(int count, absl::FunctionRef<void(int, Buffer& scratch)> task) {
    RunTasks(count, [&](int index, int thread) {
      task(index, scratch_[thread].kernel);
    });
  }

 private:
  struct Scratch {
    Buffer normed;
    Buffer inner;
    Buffer kernel;
  };

  // Like ThreadPool::Run(), but throws soon after the caller is interrupted.
  void RunTasks(int count, ThreadPool::Task task);

  // Returns `rows` rows for `vectors` vectors of tokens, in `buffer`.
  template <typename Element>
  BasicTiles<Element> Allocate(Buffer& buffer, int rows, int vectors) const {
    const int tile_tokens = geometry().tile_tokens();
    const size_t count = DivideUp(vectors, kTileVectors);
    return {buffer.ReserveScratch<Element>(count * rows * tile_tokens), rows,
            tile_tokens};
  }

  // Splits the matmul with `linear` into slices and runs them in parallel.
  // `inputs` returns the activations for a slice.
  void MultiplySlices(
      const PackedLinear& linear, const Epilogue& epilogue,
      absl::FunctionRef<Operand(const LinearSlice&, Scratch&)> inputs);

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

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_EXECUTOR_H_
