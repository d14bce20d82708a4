#include "engine/kernels/cpu/workspace.h"

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "engine/kernels/cpu/operators.h"
#include "engine/kernels/host_stream.h"

namespace esmark::internal::cpu {

void CpuWorkspace::Run(const PackedEmbedding& embedding) {
  const Batch& batch = executor_.batch();
  const size_t width = embedding.width;
  dropout_scales_.assign(batch.tokens(), 1);
  if (embedding.dropout) embedding.dropout->Scales(batch, dropout_scales_);
  batch.PositionRows(embedding.position_rule, position_rows_);
  StartStream(embedding.width, [&](int token) {
    return Executor::TokenSource{
        &embedding.table[batch.ids[token] * width], dropout_scales_[token],
        embedding.positions
            ? &(*embedding.positions)[position_rows_[token] * width]
            : nullptr};
  });
  stream_has_few_distinct_tokens_ =
      !embedding.positions && distinct_tokens_.Find(dropout_scales_, executor_);
}

void CpuWorkspace::Run(const PackedAttention& attention) {
  const HeadLayout layout = attention.layout;
  const int rows = attention.output.operand_rows();
  const Operand qkv = executor_.Allocate<Word>(wide_buffer_, 3 * rows);
  const Operand context = executor_.Allocate<Word>(narrow_buffer_, rows);
  const RotateTo rotate = {qkv, layout, CosSin(attention.inv_freq),
                           attention.query_scale};
  if (std::exchange(stream_has_few_distinct_tokens_, false)) {
    distinct_tokens_.Project(stream_, attention, rotate, executor_);
    skipped_operations_ +=
        attention.qkv_operations *
        (executor_.batch().tokens() - distinct_tokens_.count());
  } else if (attention.qk_norm) {
    // The norms need all of a token's heads, so RoPE cannot be the epilogue.
    const Tiles projected =
        executor_.Allocate(projection_buffer_, attention.qkv.outputs());
    executor_.Linear(attention.norm, stream_, attention.qkv,
                     StoreTo{projected});
    executor_.NormalizeQk(*attention.qk_norm, projected, format_, rotate);
  } else {
    executor_.Linear(attention.norm, stream_, attention.qkv, rotate);
  }
  if (!contact_weights_.empty()) AddContacts(qkv, layout);
  executor_.Attend(format_, layout, qkv, context);
  executor_.Linear(context, attention.output,
                   AddTo{stream_, attention.residual_scale});
}

void CpuWorkspace::Run(const PackedFeedForward& feed_forward) {
  executor_.FeedForward(feed_forward, stream_, wide_buffer_);
}

void CpuWorkspace::Run(const PackedNorm& norm) {
  executor_.Normalize(norm, stream_);
}

void CpuWorkspace::Run(const PackedHead& head) {
  const Tiles inner = executor_.Allocate(wide_buffer_, head.dense.outputs());
  logits_ = executor_.Allocate(narrow_buffer_, head.decoder.outputs());
  logit_count_ = head.logits;
  executor_.Linear(AsFp32Operand(stream_), head.dense,
                   GeluTo{AsFp32Operand(inner)});
  executor_.Linear(head.norm, inner, head.decoder, StoreTo{logits_});
}

void CpuWorkspace::Run(const PackedProjection& projection) {
  Tiles in = stream_;
  if (projection.pooler) {
    const PackedLinear& pooler = *projection.pooler;
    in = executor_.Allocate(wide_buffer_, pooler.outputs());
    executor_.Linear(AsFp32Operand(stream_), pooler, StoreTo{in});
    executor_.Tanh(in);
  }
  logits_ = executor_.Allocate(narrow_buffer_, projection.output.outputs());
  logit_count_ = projection.logits;
  executor_.Linear(AsFp32Operand(in), projection.output, StoreTo{logits_});
}

void CpuWorkspace::Begin(const Batch& batch) {
  executor_.Begin(batch);
  cos_sin_is_laid_out_ = false;
  contact_weights_ = {};
  contact_sums_.clear();
}

Array CpuWorkspace::ReadStream() { return executor_.Read(stream_, width_); }

std::optional<Array> CpuWorkspace::ReadMeans() {
  return executor_.ReadMeans(stream_, width_);
}

Array CpuWorkspace::ReadLogits() {
  return executor_.Read(logits_, logit_count_);
}

std::unique_ptr<ExportedStream> CpuWorkspace::ExportStream() {
  return std::make_unique<HostStream>(ReadStream());
}

void CpuWorkspace::ImportStream(const ExportedStream& stream) {
  const Array rows = stream.ToArray();
  StartStream(static_cast<int>(rows.columns()), [&](int token) {
    return Executor::TokenSource{rows.row(token).data()};
  });
}

void CpuWorkspace::SumContactsInNextAttention(absl::Span<const float> weights) {
  contact_weights_ = weights;
}

Array CpuWorkspace::TakeContactSum(int sequence) {
  return std::move(*std::exchange(contact_sums_.at(sequence), nullptr))
      .ToArray();
}

double CpuWorkspace::TakeSkippedOperations() {
  return std::exchange(skipped_operations_, 0);
}

Array CpuWorkspace::RunOperator(Operator op, const Arrays& inputs) {
  return cpu::RunOperator(op, inputs, format_, executor_);
}

void CpuWorkspace::StartStream(
    int width, absl::FunctionRef<Executor::TokenSource(int token)> source) {
  width_ = width;
  stream_has_few_distinct_tokens_ = false;
  stream_ = executor_.Allocate(stream_buffer_, Padded(width));
  executor_.Write(stream_, width, source);
}

Tiles CpuWorkspace::CosSin(const std::vector<float>& inv_freq) {
  // Every layer has its own inv_freq, but they are equal in any real model.
  if (rotary_table_.inv_freq() != inv_freq) {
    rotary_table_ = RotaryTable(inv_freq);
    cos_sin_is_laid_out_ = false;
  }
  const Tiles cos_sin = executor_.Allocate(
      cos_sin_buffer_, 2 * static_cast<int>(inv_freq.size()));
  if (!std::exchange(cos_sin_is_laid_out_, true))
    rotary_table_.LayOut(executor_.batch(), cos_sin);
  return cos_sin;
}

void CpuWorkspace::AddContacts(Operand qkv, HeadLayout layout) {
  const Batch& batch = executor_.batch();
  for (int i = 0; i < batch.sequences(); ++i) {
    if (i == std::ssize(contact_sums_)) {
      contact_sums_.push_back(std::make_unique<ContactSum>(
          batch.offsets[i], batch.length(i), executor_));
    }
    contact_sums_[i]->AddLayer(qkv, layout, format_, contact_weights_);
  }
  contact_weights_ = {};
}

}  // namespace esmark::internal::cpu
