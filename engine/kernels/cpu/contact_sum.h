#ifndef ESMARK_ENGINE_KERNELS_CPU_CONTACT_SUM_H_
#define ESMARK_ENGINE_KERNELS_CPU_CONTACT_SUM_H_

#include <cstddef>

#include "absl/types/span.h"
#include "base/array.h"
#include "engine/kernels/cpu/executor.h"

namespace esmark::internal::cpu {

// Accumulates one sequence's contact sum, as
// Workspace::SumContactsInNextAttention() defines it. For the 650M model on
// 1,000 residues, all attention maps together would take 2.8 GB, so each is
// added as it is computed, one tile of queries at a time.
//
// It is computed in fp32, and has the same bits on any number of threads.
class ContactSum {
 public:
  // The sequence is `length` tokens of the batch from `first_token` on.
  // `executor` must outlive this.
  ContactSum(int first_token, int length, Executor& executor);

  // Adds the maps of one layer. `qkv` is its fused projection, after RoPE.
  void AddLayer(Operand qkv, HeadLayout layout, Format format,
                absl::Span<const float> weights);

  // Returns the sum, with shape [residues, residues]. Frees the internal buffer
  // as it copies.
  Array ToArray() &&;

 private:
  // Returns the index of an element in the layout of TileProduct::panels.
  ptrdiff_t PanelIndex(int row, int step, int steps) const;

  // Adds the attention maps of the heads from `first_head` on, one for each of
  // `weights`. Returns the row sums of (map + its transpose), with shape
  // [heads, tokens].
  Array AddMaps(Operand qkv, HeadLayout layout, Format format, int first_head,
                absl::Span<const float> weights);

  // Subtracts each head's average product correction.
  void SubtractCorrection(const Array& row_sums,
                          absl::Span<const float> weights);

  Executor& executor_;
  const Geometry geometry_;
  const int first_token_;
  const int length_;
  const int padded_length_;  // A whole number of panels.
  const int tiles_;
  Buffer buffer_;
  const Tiles sum_;  // Queries lie along the lanes, with a row for each key.
};

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_CONTACT_SUM_H_
