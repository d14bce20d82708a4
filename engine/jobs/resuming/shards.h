// Splits a job into shards that run independently of each other.

#ifndef ESMARK_ENGINE_JOBS_RESUMING_SHARDS_H_
#define ESMARK_ENGINE_JOBS_RESUMING_SHARDS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace esmark::internal::jobs {

struct Shard {
  static constexpr int kMaxCount = 100'000;

  // Reads "I/N", where I runs from 1 to N.
  static absl::StatusOr<Shard> Parse(std::string_view text);
  std::string ToString() const;

  int number = 1;
  int count = 1;
};

// Returns a shard number from 1 to `count` for each item, so that all shards
// get about the same total cost. `work` holds the items' costs. The result
// depends only on the arguments, so every shard computes the same assignment.
std::vector<int> AssignShards(absl::Span<const int64_t> work, int count);

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_RESUMING_SHARDS_H_
