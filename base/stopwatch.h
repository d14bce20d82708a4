#ifndef ESMARK_BASE_STOPWATCH_H_
#define ESMARK_BASE_STOPWATCH_H_

#include <chrono>

namespace esmark::internal {

// Measures the time since its construction, on a monotonic clock.
class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                         start_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point start_ =
      std::chrono::steady_clock::now();
};

}  // namespace esmark::internal

#endif  // ESMARK_BASE_STOPWATCH_H_
