#include "base/process/interrupt.h"

#include <atomic>
#include <csignal>
#include <utility>

#include "absl/status/status.h"

namespace esmark::internal {
namespace {

std::atomic<bool> interrupted = false;
thread_local const std::atomic<bool>* flag_of_thread = &interrupted;

}  // namespace

void CatchInterrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };

  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup, a hang-up stays ignored.
  struct sigaction hang_up = {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

absl::Status CheckInterrupt() {
  return InterruptFlag() ? absl::CancelledError("interrupted")
                         : absl::OkStatus();
}

const std::atomic<bool>& InterruptFlag() { return *flag_of_thread; }

ScopedInterruptFlag::ScopedInterruptFlag(const std::atomic<bool>& flag)
    : previous_(std::exchange(flag_of_thread, &flag)) {}

ScopedInterruptFlag::~ScopedInterruptFlag() { flag_of_thread = previous_; }

}  // namespace esmark::internal
