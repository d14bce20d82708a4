#include "engine/kernels/cpu/executor.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <optional>
#include <stdexcept>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "base/process/interrupt.h"

namespace esmark::internal::cpu {
namespace {

// Sums a strip of rows over `count` tokens, in their order.
std::array<double, kStripFeatures> SumTokens(Tiles strip, int first,
                                             int count) {
  std::array<double, kStripFeatures> sums = {};
  for (int token = first; token < first + count;) {
    const float* column = &strip.At(token, 0);
    const int end =
        std::min(first + count, RoundUp(token + 1, strip.tile_tokens));
    for (; token < end; ++token, ++column) {
#pragma GCC unroll kStripFeatures
      for (int row = 0; row < kStripFeatures; ++row)
        sums[row] += column[ptrdiff_t{row} * strip.tile_tokens];
    }
  }
  return sums;
}

}  // namespace

void Executor::RunTasks(int count, ThreadPool::Task task) {
  const std::atomic<bool>& interrupted = InterruptFlag();
  pool_.Run(count, [&](int index, int thread) {
    if (interrupted) throw std::runtime_error("interrupted");
    task(index, thread);
  });
}

PackedLinear Executor::Pack(absl::Span<const LinearRow> rows, int inputs,
                            Format format,
                            absl::Span<const float> input_factors) {
  constexpr int kRowsPerTask = 8 * kStripFeatures;
  const int count = static_cast<int>(rows.size());
  PackedLinear linear(inputs, count, format, geometry());
  RunTasks(DivideUp(count, kRowsPerTask), [&](int task, int /*thread*/) {
    const int first = task * kRowsPerTask;
    isa_.KernelsFor(format).Pack(rows.subspan(first, kRowsPerTask),
                                 input_factors, first, linear);
  });
  return linear;
}

void Executor::Write(Tiles tiles, int features,
                     absl::FunctionRef<TokenSource(int token)> source) {
  RunTasks(this->tiles(), [&](int tile, int /*thread*/) {
    std::fill(tiles.Row(tile, 0), tiles.Row(tile + 1, 0), 0.0f);
    const int first = tile * tiles.tile_tokens;
    for (int i = 0; i < std::min(tiles.tile_tokens, batch_->tokens() - first);
         ++i) {
      const auto [values, scale, addends] = source(first + i);
      for (int row = 0; row < features; ++row) {
        tiles.Row(tile, row)[i] =
            values[row] * scale + (addends != nullptr ? addends[row] : 0);
      }
    }
  });
}

Array Executor::Read(Tiles tiles, int features) {
  Array array({batch_->tokens(), features});
  RunTasks(this->tiles(), [&](int tile, int /*thread*/) {
    const int first = tile * tiles.tile_tokens;
    for (int i = 0; i < std::min(tiles.tile_tokens, batch_->tokens() - first);
         ++i) {
      float* values = array.row(first + i).data();
      for (int row = 0; row < features; ++row)
        values[row] = tiles.Row(tile, row)[i];
    }
  });
  return array;
}

Array Executor::ReadMeans(Tiles tiles, int features) {
  Array means({batch_->sequences(), features});
  const int strips = DivideUp(features, kStripFeatures);
  RunTasks(batch_->sequences(), [&](int sequence, int /*thread*/) {
    const int first = batch_->offsets[sequence] + 1;
    const int count = batch_->length(sequence) - 2;
    for (int strip = 0; strip < strips; ++strip) {
      const int row = strip * kStripFeatures;
      const auto sums = SumTokens(tiles.FromRow(row), first, count);
      for (int i = 0; i < std::min(kStripFeatures, features - row); ++i)
        means.row(sequence)[row + i] =
            static_cast<float>(sums[i] / std::max(count, 1));
    }
  });
  return means;
}

void Executor::Normalize(const PackedNorm& norm, Tiles tiles) {
  RunTasks(this->tiles(), [&](int tile, int /*thread*/) {
    isa_.KernelsFor(Format::kFp32)
        .Normalize(norm, tiles.From(tile), kTileVectors,
                   AsFp32Operand(tiles.From(tile)));
  });
}

void Executor::Tanh(Tiles tiles) {
  RunTasks(this->tiles(), [&](int tile, int /*thread*/) {
    std::for_each(tiles.Row(tile, 0), tiles.Row(tile + 1, 0),
                  [](float& x) { x = std::tanh(x); });
  });
}

void Executor::Linear(Operand in, const PackedLinear& linear,
                      const Epilogue& epilogue) {
  MultiplySlices(linear, epilogue, [&](const LinearSlice& slice, Scratch&) {
    return in.From(slice.first_tile);
  });
}

void Executor::Linear(const PackedNorm& norm, Tiles in,
                      const PackedLinear& linear, const Epilogue& epilogue) {
  MultiplySlices(
      linear, epilogue, [&](const LinearSlice& slice, Scratch& scratch) {
        const Operand normed = Allocate<Word>(
            scratch.normed, linear.operand_rows(), slice.vectors);
        isa_.KernelsFor(linear.format())
            .Normalize(norm, in.From(slice.first_tile), slice.vectors, normed);
        return normed;
      });
}

void Executor::MultiplySlices(
    const PackedLinear& linear, const Epilogue& epilogue,
    absl::FunctionRef<Operand(const LinearSlice&, Scratch&)> inputs) {
  const Kernels& kernels = isa_.KernelsFor(linear.format());
  SplitLinear(batch_->tokens(), linear.outputs(), geometry(), pool_.threads(),
              linear_slices_);
  RunTasks(static_cast<int>(linear_slices_.size()), [&](int index, int thread) {
    const LinearSlice& slice = linear_slices_[index];
    Scratch& scratch = scratch_[thread];
    kernels.Linear({&linear, inputs(slice, scratch),
                    FromTile(epilogue, slice.first_tile), slice.vectors,
                    slice.first_output, slice.end_output, &scratch.kernel,
                    isa_.matrix_unit});
  });
}

void Executor::NormalizeQk(const PackedQkNorm& norm, Tiles qkv, Format format,
                           const std::optional<RotateTo>& epilogue) {
  const int all_vectors = DivideUp(batch_->tokens(), geometry().lanes);
  RunTasks(tiles(), [&](int tile, int /*thread*/) {
    const int vectors =
        std::min(kTileVectors, all_vectors - tile * kTileVectors);
    const Tiles queries = qkv.From(tile);
    const Tiles keys = queries.FromRow(norm.query.rows());
    const Kernels& fp32 = isa_.KernelsFor(Format::kFp32);
    fp32.Normalize(norm.query, queries, vectors, AsFp32Operand(queries));
    fp32.Normalize(norm.key, keys, vectors, AsFp32Operand(keys));
    if (epilogue)
      isa_.KernelsFor(format).ApplyEpilogue(queries, vectors,
                                            FromTile(*epilogue, tile));
  });
}

void Executor::FeedForward(const PackedFeedForward& block, Tiles stream,
                           Buffer& spare) {
  const PackedLinear& up = block.up;
  const PackedLinear& down = block.down;
  const auto activate_into = [&](Operand inner) {
    return block.kind == PackedFeedForward::Kind::kSwiGlu
               ? Epilogue(SwiGluTo{inner})
               : Epilogue(GeluTo{inner});
  };
  if (!SplitTokens(batch_->tokens(), geometry(), pool_.threads(),
                   linear_slices_)) {
    const Operand inner = Allocate<Word>(spare, down.operand_rows());
    Linear(block.norm, stream, up, activate_into(inner));
    Linear(inner, down, AddTo{stream, block.residual_scale});
    return;
  }
  // Each task runs both matmuls on its tokens, so the large inner activations
  // stay in the cache of the core that computed them.
  const Kernels& kernels = isa_.KernelsFor(up.format());
  RunTasks(static_cast<int>(linear_slices_.size()), [&](int index, int thread) {
    const LinearSlice& slice = linear_slices_[index];
    Scratch& scratch = scratch_[thread];
    const Tiles tokens = stream.From(slice.first_tile);
    const Operand normed =
        Allocate<Word>(scratch.normed, up.operand_rows(), slice.vectors);
    const Operand inner =
        Allocate<Word>(scratch.inner, down.operand_rows(), slice.vectors);
    kernels.Normalize(block.norm, tokens, slice.vectors, normed);
    const auto multiply = [&](const PackedLinear& linear, Operand in,
                              const Epilogue& epilogue) {
      kernels.Linear({&linear, in, epilogue, slice.vectors, 0, linear.outputs(),
                      &scratch.kernel, isa_.matrix_unit});
    };
    multiply(up, normed, activate_into(inner));
    multiply(down, inner, AddTo{tokens, block.residual_scale});
  });
}

void Executor::Attend(Format format, HeadLayout layout, Operand qkv,
                      Operand out) {
  SplitAttention(*batch_, layout.heads, geometry(), pool_.threads(),
                 attention_slices_);
  RunTasks(static_cast<int>(attention_slices_.size()),
           [&](int index, int thread) {
             const AttentionSlice& slice = attention_slices_[index];
             isa_.KernelsFor(format).Attend(
                 {.layout = layout,
                  .qkv = qkv,
                  .out = out,
                  .head = slice.head,
                  .first_token = batch_->offsets[slice.sequence],
                  .length = batch_->length(slice.sequence),
                  .first_query = slice.first_query,
                  .end_query = slice.end_query,
                  .scratch = &scratch_[thread].kernel});
           });
}

}  // namespace esmark::internal::cpu
