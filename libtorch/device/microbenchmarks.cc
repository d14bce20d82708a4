#include "libtorch/device/microbenchmarks.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "ATen/ops/empty.h"
#include "ATen/ops/linear.h"
#include "ATen/ops/randn.h"
#include "absl/functional/function_ref.h"
#include "base/stopwatch.h"

namespace esmark::internal {
namespace {

// Returns the shortest measured time for one call of `launch`. Launches are
// asynchronous, so they are timed in batches, each of which synchronizes by
// reading an element of the last result.
double SecondsPerLaunch(absl::FunctionRef<at::Tensor()> launch) {
  constexpr double kRunSeconds = 0.02;
  constexpr int kRuns = 3;
  const auto time_run = [&](int launches) {
    const Stopwatch clock;
    at::Tensor result;
    for (int i = 0; i < launches; ++i) result = launch();
    result.view(-1).narrow(0, 0, 1).cpu();
    return clock.seconds();
  };
  time_run(1);  // The first launch loads its kernel.
  double least = HUGE_VAL;
  for (int launches = 1, runs = 0; runs < kRuns;) {
    const double seconds = time_run(launches);
    least = std::min(least, seconds / launches);
    if (seconds < kRunSeconds) {
      launches *= 2;
    } else {
      ++runs;
    }
  }
  return least;
}

double MatmulRate(const at::TensorOptions& options) {
  constexpr int64_t kSmallest = 512;
  constexpr int64_t kLargest = 8192;
  constexpr double kLongEnoughSeconds = 0.01;
  // Zeros would draw less power, and so allow a higher clock than a model gets.
  const at::Tensor block =
      at::randn({kSmallest, kSmallest}).to(options.dtype()).to(options);
  double best = 0;
  for (int64_t size = kSmallest; size <= kLargest; size *= 2) {
    const at::Tensor x = block.repeat({size / kSmallest, size / kSmallest});
    const at::Tensor weight = x.clone();
    const double seconds =
        SecondsPerLaunch([&] { return at::linear(x, weight); });
    best = std::max(best, 2 * std::pow(size, 3) / seconds);
    if (seconds > kLongEnoughSeconds) break;
  }
  return best;
}

// Returns the copy bandwidth in bytes per second. Only the last and largest
// size counts, since the smaller ones may fit in a cache.
double CopyRate(const at::TensorOptions& from, const at::TensorOptions& to) {
  constexpr int64_t kSmallest = 32 << 20;
  constexpr int64_t kLargest = 512 << 20;
  constexpr double kLongEnoughSeconds = 0.004;
  for (int64_t bytes = kSmallest;; bytes *= 4) {
    const at::Tensor source = at::empty({bytes / 4}, from).fill_(1);
    const at::Tensor target = at::empty({bytes / 4}, to);
    const double seconds = SecondsPerLaunch(
        [&] { return target.copy_(source, from.pinned_memory()); });
    if (seconds > kLongEnoughSeconds || bytes >= kLargest)
      return static_cast<double>(bytes) / seconds;
  }
}

}  // namespace

PeakRates RunMicrobenchmarks(const at::TensorOptions& options) {
  const at::TensorOptions device = options.dtype(at::kFloat);
  const at::TensorOptions host =
      at::dtype(at::kFloat).pinned_memory(options.device().is_cuda());
  return {.matmul_operations = MatmulRate(options),
          .memory_bytes = 2 * CopyRate(device, device),
          .host_to_device_bytes = CopyRate(host, device)};
}

}  // namespace esmark::internal
