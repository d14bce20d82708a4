#ifndef ESMARK_BASE_THREADS_CONCURRENTLY_H_
#define ESMARK_BASE_THREADS_CONCURRENTLY_H_

#include <cstddef>
#include <future>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace esmark::internal {

// Runs tasks 0 to `count` - 1 at once, each on a thread of its own, and returns
// the first error among them.
inline absl::Status RunConcurrently(
    size_t count, absl::FunctionRef<absl::Status(size_t)> task) {
  std::vector<std::future<absl::Status>> tasks;
  tasks.reserve(count);
  for (size_t i = 0; i < count; ++i)
    tasks.push_back(std::async(std::launch::async, task, i));
  absl::Status status;
  for (std::future<absl::Status>& each : tasks) status.Update(each.get());
  return status;
}

}  // namespace esmark::internal

#endif  // ESMARK_BASE_THREADS_CONCURRENTLY_H_
