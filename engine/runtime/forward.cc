#include "engine/runtime/forward.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <set>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "base/process/interrupt.h"
#include "base/stopwatch.h"

namespace esmark::internal {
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

// Sets `mean` to the average of `count` rows, starting at `first`. It is zero
// if there are no rows.
void Average(const Array& rows, int first, int count, Array& mean) {
  std::vector<double> sums(rows.columns());
  for (int row = first; row < first + count; ++row) {
    std::ranges::transform(sums, rows.row(row), sums.begin(), std::plus());
  }
  std::ranges::transform(sums, mean.values.begin(), [count](double sum) {
    return static_cast<float>(sum / std::max(count, 1));
  });
}

// Adds the transpose and the bias to a contact sum, and applies the sigmoid.
void FinishContacts(float bias, Array& contacts) {
  const int64_t size = contacts.columns();
  for (int64_t i = 0; i < contacts.rows(); ++i) {
    for (int64_t j = 0; j <= i; ++j) {
      float& below = contacts.values[i * size + j];
      float& above = contacts.values[j * size + i];
      below = above = 1 / (1 + std::exp(-(below + above + bias)));
    }
  }
}

// Returns the name that the subject protocol uses for a kind of block.
std::string_view StageName(LoadedBlock::Kind kind) {
  if (kind == LoadedBlock::Kind::kAttention) return "attention";
  return kind == LoadedBlock::Kind::kFeedForward ? "feed_forward" : "other";
}

// Runs blocks in order, and moves the residual stream from one device to the
// next.
class Pass {
 public:
  Pass(const LoadedModel& model, const Workspaces& workspaces,
       absl::Span<Outputs> outputs, BlockSeconds& seconds)
      : model_(model),
        workspaces_(workspaces),
        outputs_(outputs),
        seconds_(seconds) {}

  bool Wants(Output output) const {
    return !outputs_.empty() && outputs_[0].contains(output);
  }

  // Starts a new residual stream. The previous one, if any, becomes the encoder
  // output that the decoder attends to.
  void Begin(const Batch& batch) {
    const std::unique_ptr<ExportedStream> encoded =
        holder_ != nullptr ? holder_->ExportStream() : nullptr;
    for (const std::unique_ptr<Workspace>& workspace : workspaces_) {
      if (encoded != nullptr) workspace->ImportEncoderOutput(*encoded, *batch_);
      workspace->Begin(batch);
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
    if (InterruptFlag()) throw std::runtime_error("interrupted");
    const Stopwatch stopwatch;
    Workspace& workspace = *workspaces_[block.backend];
    if (holder_ != nullptr && holder_ != &workspace)
      workspace.ImportStream(*holder_->ExportStream());
    holder_ = &workspace;
    if (block.kind == LoadedBlock::Kind::kAttention &&
        Wants(Output::kContacts)) {
      const int heads = model_.description.heads;
      workspace.SumContactsInNextAttention(
          absl::MakeSpan(model_.contact_head->weights)
              .subspan(heads * attentions_++, heads));
      backends_with_contacts_.insert(block.backend);
    }
    block.run(workspace);
    seconds_[StageName(block.kind)] += stopwatch.seconds();
    if (block.ends_layer && Wants(Output::kLayers))
      Distribute(holder_->ReadStream(), *batch_, Output::kLayers, layers_++,
                 outputs_);
  }

  // Keeps only `rows` of the residual stream, which become the tokens of
  // `batch`.
  void Narrow(const std::vector<int>& rows, const Batch& batch) {
    const std::unique_ptr<ExportedStream> stream = holder_->ExportStream();
    stream->KeepRows(rows);
    for (const std::unique_ptr<Workspace>& workspace : workspaces_)
      workspace->Begin(batch);
    batch_ = &batch;
    holder_->ImportStream(*stream);
  }

  Array ReadLogits() { return holder_->ReadLogits(); }

  // Stores the contact maps in the outputs. Each device has summed the
  // attention maps of its own layers, so their partial sums are added here.
  void KeepContacts() {
    for (int i = 0; i < batch_->sequences(); ++i) {
      Array& contacts = outputs_[i].at(Output::kContacts);
      for (const int backend : backends_with_contacts_) {
        Array sum = workspaces_[backend]->TakeContactSum(i);
        if (backend == *backends_with_contacts_.begin()) {
          contacts = std::move(sum);
        } else {
          std::ranges::transform(contacts.values, sum.values,
                                 contacts.values.begin(), std::plus());
        }
      }
      FinishContacts(model_.contact_head->bias, contacts);
    }
  }

  void KeepHidden() {
    const std::optional<Array> means =
        Wants(Output::kMean) ? holder_->ReadMeans() : std::nullopt;
    for (int i = 0; means && i < means->rows(); ++i)
      std::ranges::copy(means->row(i),
                        outputs_[i].at(Output::kMean).values.begin());
    const bool averages = Wants(Output::kMean) && !means;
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
  const Workspaces& workspaces_;
  const absl::Span<Outputs> outputs_;
  BlockSeconds& seconds_;
  const Batch* batch_ = nullptr;
  // The workspace that currently holds the residual stream.
  Workspace* holder_ = nullptr;
  int layers_ = 0;
  int attentions_ = 0;
  std::set<int> backends_with_contacts_;
};

}  // namespace

void Forward(const LoadedModel& model, const Workspaces& workspaces,
             const Batch& batch, const Batch& decoder_batch,
             absl::Span<Outputs> outputs, BlockSeconds& seconds) {
  Pass pass(model, workspaces, outputs, seconds);
  pass.Begin(batch);
  pass.Run(Stage::kEncoder);
  if (pass.Wants(Output::kContacts)) pass.KeepContacts();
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

Array ForwardAt(const LoadedModel& model, const Workspaces& workspaces,
                const Batch& batch, absl::Span<const int> tokens,
                BlockSeconds& seconds) {
  std::vector<int> rows(tokens.size());
  std::ranges::transform(tokens, batch.offsets, rows.begin(), std::plus());
  Batch kept;
  kept.Add(std::vector<int32_t>(rows.size()));
  // After the last attention block no token depends on another, so the
  // remaining blocks run only on the requested tokens.
  const auto last =
      std::ranges::find(model.blocks | std::views::reverse,
                        LoadedBlock::Kind::kAttention, &LoadedBlock::kind);
  Pass pass(model, workspaces, {}, seconds);
  pass.Begin(batch);
  for (const LoadedBlock& block : model.blocks) {
    pass.Run(block);
    if (&block == &*last) pass.Narrow(rows, kept);
  }
  return pass.ReadLogits();
}

}  // namespace esmark::internal
