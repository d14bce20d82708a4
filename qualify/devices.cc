#include "qualify/devices.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <latch>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/types/span.h"
#include "base/threads/concurrently.h"
#include "hw/topology.h"
#include "qualify/run.h"

namespace esmark::internal::qualify {
namespace {

// Returns how many of the machine's accelerators LibTorch cannot see. A
// scheduler or a container may hide them, or LibTorch may lack their runtime.
int CountUnseenAccelerators(absl::Span<const std::string> cpu_and_seen) {
  const auto cards = std::ranges::count(ReadThisMachine().topology.accelerators,
                                        true, &AcceleratorCard::computes);
  const auto seen = std::ssize(cpu_and_seen) - 1;
  return static_cast<int>(cards > seen ? cards - seen : 0);
}

}  // namespace

std::vector<absl::StatusOr<Bundle>> RunOnDevices(
    const RunRequest& request, absl::Span<const std::string> devices) {
  const int cpu_threads =
      std::max(1, UsableThreads() - static_cast<int>(devices.size()) + 1);
  std::latch unready(std::ssize(devices));
  std::vector<absl::StatusOr<Bundle>> bundles(devices.size());
  RunConcurrently(devices.size(), [&](size_t i) -> absl::Status {
    RunRequest own = request;
    EngineOptions& engine = own.options.engine;
    engine.device = devices[i];
    if (engine.threads == 0)
      engine.threads = devices[i] == "cpu" ? cpu_threads : 1;
    if (devices[i] == "cpu" &&
        absl::EqualsIgnoreCase(request.options.engine.device, "all"))
      own.unseen_accelerators = CountUnseenAccelerators(devices);
    bool arrived = false;
    own.await_other_devices = [&] {
      arrived = true;
      unready.arrive_and_wait();
    };
    // A run that ends before its soak must not keep the others waiting.
    const absl::Cleanup leave = [&] {
      if (!arrived) unready.count_down();
    };
    bundles[i] = Run(own);
    return absl::OkStatus();
  }).IgnoreError();
  return bundles;
}

}  // namespace esmark::internal::qualify
