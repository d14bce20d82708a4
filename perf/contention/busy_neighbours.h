#ifndef ESMARK_PERF_CONTENTION_BUSY_NEIGHBOURS_H_
#define ESMARK_PERF_CONTENTION_BUSY_NEIGHBOURS_H_

#include <stop_token>
#include <thread>
#include <vector>

namespace esmark::internal::perf {

// Runs threads that each keep one CPU busy until this object is destroyed.
class BusyNeighbours {
 public:
  explicit BusyNeighbours(int count) {
    for (int i = 0; i < count; ++i) {
      threads_.emplace_back([](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
        }
      });
    }
  }

 private:
  std::vector<std::jthread> threads_;
};

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_CONTENTION_BUSY_NEIGHBOURS_H_
