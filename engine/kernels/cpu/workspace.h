#ifndef ESMARK_ENGINE_KERNELS_CPU_WORKSPACE_H_
#define ESMARK_ENGINE_KERNELS_CPU_WORKSPACE_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "engine/kernels/backend.h"
#include "engine/kernels/cpu/contact_sum.h"
#include "engine/kernels/cpu/distinct_tokens.h"
#include "engine/kernels/cpu/executor.h"
#include "engine/kernels/cpu/packed_blocks.h"
#include "engine/kernels/cpu/rotary_table.h"

namespace esmark::internal::cpu {

// Runs blocks on one request's residual stream. Once its buffers have grown to
// fit, no block allocates, unless it is asked for contacts.
class CpuWorkspace final : public Workspace {
 public:
  CpuWorkspace(const Isa& isa, Format format, int threads,
               std::chrono::microseconds spin_time)
      : format_(format), executor_(isa, threads, spin_time) {}

  Executor& executor() { return executor_; }

  void Run(const PackedEmbedding& embedding);
  void Run(const PackedAttention& attention);
  void Run(const PackedFeedForward& feed_forward);
  void Run(const PackedNorm& norm);
  void Run(const PackedHead& head);
  void Run(const PackedProjection& projection);

  void Begin(const Batch& batch) override;
  Array ReadStream() override;
  std::optional<Array> ReadMeans() override;
  Array ReadLogits() override;
  std::unique_ptr<ExportedStream> ExportStream() override;
  void ImportStream(const ExportedStream& stream) override;
  void SumContactsInNextAttention(absl::Span<const float> weights) override;
  Array TakeContactSum(int sequence) override;
  double TakeSkippedOperations() override;
  Array RunOperator(Operator op, const Arrays& inputs) override;

 private:
  void StartStream(int width,
                   absl::FunctionRef<Executor::TokenSource(int token)> source);

  // Returns RoPE's cosines and sines for each token of the batch.
  Tiles CosSin(const std::vector<float>& inv_freq);

  void AddContacts(Operand qkv, HeadLayout layout);

  const Format format_;
  Executor executor_;

  // Every block reuses the wide and narrow buffers for its intermediate
  // results.
  Buffer stream_buffer_;
  Buffer wide_buffer_;
  Buffer narrow_buffer_;
  Buffer projection_buffer_;  // Only for QK-norm.
  Tiles stream_;
  int width_ = 0;
  Tiles logits_;
  int logit_count_ = 0;
  std::vector<float> dropout_scales_;
  std::vector<int32_t> position_rows_;

  // Equal tokens have equal hidden states until attention mixes them, so this
  // can be true only until the first attention block.
  bool stream_has_few_distinct_tokens_ = false;
  DistinctTokens distinct_tokens_;
  double skipped_operations_ = 0;

  RotaryTable rotary_table_;
  Buffer cos_sin_buffer_;
  bool cos_sin_is_laid_out_ = false;

  absl::Span<const float> contact_weights_;
  std::vector<std::unique_ptr<ContactSum>> contact_sums_;
};

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_WORKSPACE_H_
