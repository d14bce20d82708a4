#include "libtorch/accelerator/buckets.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace esmark::internal::accelerator {

std::vector<Bucket> GroupByLength(const Batch& batch) {
  std::vector<int> longest_first(batch.sequences());
  std::iota(longest_first.begin(), longest_first.end(), 0);
  std::ranges::stable_sort(longest_first, {},
                           [&](int i) { return -batch.length(i); });
  std::vector<Bucket> buckets;
  for (const int sequence : longest_first) {
    const int length = batch.length(sequence);
    if (buckets.empty() || buckets.back().length > length + length / 4)
      buckets.push_back({length});
    buckets.back().sequences.push_back(sequence);
  }
  return buckets;
}

}  // namespace esmark::internal::accelerator
