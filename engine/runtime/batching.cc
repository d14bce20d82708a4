#include "engine/runtime/batching.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <vector>

#include "absl/types/span.h"

namespace esmark::internal {

int DefaultBatchTokens(int threads) { return std::clamp(threads, 4, 64) * 512; }

std::vector<size_t> CutIntoBatches(absl::Span<const TokenIds> sequences,
                                   int max_tokens) {
  std::vector<size_t> counts;
  int64_t room = 0;
  for (const TokenIds& ids : sequences) {
    if (counts.empty() || std::ssize(ids) > room) {
      counts.push_back(0);
      room = max_tokens;
    }
    ++counts.back();
    room -= std::ssize(ids);
  }
  return counts;
}

}  // namespace esmark::internal
