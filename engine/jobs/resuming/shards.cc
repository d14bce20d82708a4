#include "engine/jobs/resuming/shards.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <queue>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/types/span.h"

namespace esmark::internal::jobs {

absl::StatusOr<Shard> Shard::Parse(std::string_view text) {
  const std::vector<std::string_view> parts = absl::StrSplit(text, '/');
  Shard shard;
  if (parts.size() == 2 && absl::SimpleAtoi(parts[0], &shard.number) &&
      absl::SimpleAtoi(parts[1], &shard.count) && shard.number >= 1 &&
      shard.number <= shard.count && shard.count <= kMaxCount)
    return shard;
  return absl::InvalidArgumentError(
      absl::StrCat("a shard is I/N, from 1/N to N/N with N up to ", kMaxCount,
                   ", not ", text));
}

std::string Shard::ToString() const { return absl::StrCat(number, "/", count); }

std::vector<int> AssignShards(absl::Span<const int64_t> work, int count) {
  std::vector<int> numbers(work.size(), 1);
  if (count == 1) return numbers;
  // Greedily give the largest remaining item to the least loaded shard.
  std::vector<size_t> order(work.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t i) { return work[i]; });
  using Load = std::pair<int64_t, int>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (int number = 1; number <= count; ++number) loads.emplace(0, number);
  for (const size_t i : order) {
    const auto [load, number] = loads.top();
    loads.pop();
    loads.emplace(load + work[i], number);
    numbers[i] = number;
  }
  return numbers;
}

}  // namespace esmark::internal::jobs
