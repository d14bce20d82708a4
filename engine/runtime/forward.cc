#include "engine/runtime/forward.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <ranges>
#include <vector>

#include "ATen/Parallel.h"
#include "ATen/ops/tensor.h"
#include "absl/types/span.h"
#include "base/stopwatch.h"
#include "engine/runtime/contact_head.h"

namespace esmark {
namespace {

using Pooling = ModelDescription::Pooling;
using Stage = BlockPlan::Stage;

// Copies each sequence's rows into its `output`, at `layer` if it has layers.
void Distribute(const Array& rows, const Batch& batch, Output output, int layer,
                absl::Span<Outputs> outputs) {
  for (int i = 0; i < batch.sequences(); ++i) {
    const int64_t size = batch.length(i) * rows.columns();
    std::copy_n(rows.row(batch.offsets[i]).data(), size,
                outputs[i].at(output).values.begin() + layer * size);
  }
}

// Leaves `mean` at zero if there are no rows to average.
void Average(const Array& rows, int first, int count, Array& mean) {
  std::vector<double> sums(rows.columns());
  for (int row = first; row < first + count; ++row) {
    std::ranges::transform(sums, rows.row(row), sums.begin(), std::plus());
  }
  std::ranges::transform(sums, mean.values.begin(), [count](double sum) {
    return static_cast<float>(sum / std::max(count, 1));
  });
}

// Runs blocks in order, and carries the stream from one device to the next.
class Pass {
 public:
  Pass(const LoadedModel& model, absl::Span<Outputs> outputs,
       BlockSeconds& seconds)
      : model_(model), outputs_(outputs), seconds_(seconds) {}

  bool Wants(Output output) const {
    return !outputs_.empty() && outputs_[0].contains(output);
  }

  // Starts a new stream. If there was one, it becomes what the decoder attends
  // to.
  void Begin(const Batch& batch) {
    const at::Tensor memory =
        holder_ != nullptr ? holder_->ExportStream() : at::Tensor();
    for (const std::unique_ptr<Backend>& backend : model_.backends) {
      if (memory.defined()) backend->ImportMemory(memory, *batch_);
      backend->Begin(batch);
    }
    batch_ = &batch;
    holder_ = nullptr;
  }

  void Run(Stage stage) {
    for (const LoadedBlock& block : model_.blocks) {
      if (block.stage == stage) Run(block);
    }
  }

  void Run(const LoadedBlock& block) {
    const Stopwatch stopwatch;
    if (holder_ != nullptr && holder_ != block.backend)
      block.backend->ImportStream(holder_->ExportStream());
    holder_ = block.backend;
    block.run();
    seconds_[block.kind] += stopwatch.seconds();
    if (block.ends_layer && Wants(Output::kLayers))
      Distribute(holder_->ReadStream(), *batch_, Output::kLayers, layers_++,
                 outputs_);
  }

  void RunWithContacts() {
    if (at::get_num_threads() != model_.threads)
      at::set_num_threads(model_.threads);
    ContactSum sum(model_.contact_head, *batch_);
    for (const std::unique_ptr<Backend>& backend : model_.backends)
      backend->Watch(std::bind_front(&ContactSum::AddLayer, &sum));
    Run(Stage::kEncoder);
    for (int i = 0; i < batch_->sequences(); ++i)
      outputs_[i].at(Output::kContacts) = sum.Finish(i);
  }

  // Goes on with only `rows` of the stream, as the tokens of `batch`.
  void Narrow(const std::vector<int>& rows, const Batch& batch) {
    const at::Tensor stream = holder_->ExportStream();
    const at::Tensor kept =
        stream.index_select(0, at::tensor(rows).to(stream.device()));
    for (const std::unique_ptr<Backend>& backend : model_.backends)
      backend->Begin(batch);
    batch_ = &batch;
    holder_->ImportStream(kept);
  }

  Array ReadLogits() { return holder_->ReadLogits(); }

  void KeepHidden() {
    const Array means = Wants(Output::kMean) ? holder_->ReadMeans() : Array();
    for (int i = 0; i < means.rows(); ++i)
      std::ranges::copy(means.row(i),
                        outputs_[i].at(Output::kMean).values.begin());
    const bool averages = Wants(Output::kMean) && means.rows() == 0;
    if (!averages && !Wants(Output::kHidden)) return;
    const Array hidden = holder_->ReadStream();
    if (Wants(Output::kHidden))
      Distribute(hidden, *batch_, Output::kHidden, 0, outputs_);
    for (int i = 0; averages && i < batch_->sequences(); ++i) {
      Average(hidden, batch_->offsets[i] + 1, batch_->length(i) - 2,
              outputs_[i].at(Output::kMean));
    }
  }

  void KeepLogits(const Batch& input) {
    const ModelDescription& description = model_.description;
    const Array logits = holder_->ReadLogits();
    if (description.pooling == Pooling::kNone)
      return Distribute(logits, *batch_, Output::kLogits, 0, outputs_);
    for (int i = 0; i < batch_->sequences(); ++i) {
      int token = 0;
      if (description.pooling == Pooling::kLastEos) {
        const absl::Span<const int32_t> ids = input.sequence(i);
        token =
            static_cast<int>(ids.rend() - std::find(ids.rbegin(), ids.rend(),
                                                    description.eos_id)) -
            1;
      }
      outputs_[i].at(Output::kLogits) =
          logits.Rows(batch_->offsets[i] + token, 1);
    }
  }

 private:
  const LoadedModel& model_;
  const absl::Span<Outputs> outputs_;
  BlockSeconds& seconds_;
  const Batch* batch_ = nullptr;
  Backend* holder_ = nullptr;  // Of the stream.
  int layers_ = 0;
};

}  // namespace

void Forward(const LoadedModel& model, const Batch& batch,
             const Batch& decoder_batch, absl::Span<Outputs> outputs,
             BlockSeconds& seconds) {
  Pass pass(model, outputs, seconds);
  pass.Begin(batch);
  if (pass.Wants(Output::kContacts)) {
    pass.RunWithContacts();
  } else {
    pass.Run(Stage::kEncoder);
  }
  if (decoder_batch.sequences() > 0) {
    pass.Begin(decoder_batch);
    pass.Run(Stage::kDecoder);
  }
  if (pass.Wants(Output::kHidden) || pass.Wants(Output::kMean))
    pass.KeepHidden();
  if (pass.Wants(Output::kLogits)) {
    pass.Run(Stage::kHead);
    pass.KeepLogits(batch);
  }
}

Array ForwardAt(const LoadedModel& model, const Batch& batch,
                absl::Span<const int> tokens, BlockSeconds& seconds) {
  std::vector<int> rows(tokens.size());
  std::ranges::transform(tokens, batch.offsets, rows.begin(), std::plus());
  Batch kept;
  kept.Add(std::vector<int32_t>(rows.size()));
  // After the last attention no token depends on another.
  const auto last = std::ranges::find(model.blocks | std::views::reverse,
                                      "attention", &LoadedBlock::kind);
  Pass pass(model, {}, seconds);
  pass.Begin(batch);
  for (const LoadedBlock& block : model.blocks) {
    pass.Run(block);
    if (&block == &*last) pass.Narrow(rows, kept);
  }
  return pass.ReadLogits();
}

}  // namespace esmark
