#ifndef ESMARK_ENGINE_KERNELS_BATCH_H_
#define ESMARK_ENGINE_KERNELS_BATCH_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"

namespace esmark::internal {

// Chooses each token's row in a table of position embeddings.
struct PositionRule {
  int32_t first_row = 0;
  // If set, tokens with this id use row `first_row` - 1, and do not advance the
  // position.
  std::optional<int32_t> pad_id;
};

// A batch of sequences, concatenated without padding. No id has a special
// meaning here.
struct Batch {
  void Add(absl::Span<const int32_t> sequence) {
    ids.insert(ids.end(), sequence.begin(), sequence.end());
    offsets.push_back(tokens());
  }

  int tokens() const { return static_cast<int>(ids.size()); }
  int sequences() const { return static_cast<int>(offsets.size()) - 1; }
  int length(int sequence) const {
    return offsets[sequence + 1] - offsets[sequence];
  }
  int longest() const {
    int most = 0;
    for (int i = 0; i < sequences(); ++i) most = std::max(most, length(i));
    return most;
  }
  absl::Span<const int32_t> sequence(int index) const {
    return absl::MakeSpan(ids).subspan(offsets[index], length(index));
  }

  // Returns the fraction of the tokens of sequence `index`, including cls and
  // eos, that are `id`.
  double FractionOf(int index, int32_t id) const {
    return static_cast<double>(std::ranges::count(sequence(index), id)) /
           length(index);
  }

  // Sets `rows` to each token's row in the position table, reusing its storage.
  void PositionRows(const PositionRule& rule,
                    std::vector<int32_t>& rows) const {
    rows.clear();
    for (int i = 0; i < sequences(); ++i) {
      int32_t next = rule.first_row;
      for (const int32_t id : sequence(i))
        rows.push_back(id == rule.pad_id ? rule.first_row - 1 : next++);
    }
  }

  std::vector<int32_t> ids;
  std::vector<int> offsets = {0};  // Where each sequence starts, and the end.
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_KERNELS_BATCH_H_
