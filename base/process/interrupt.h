// Turns Ctrl-C into an ordinary error status, so that the usual destructors
// clean up child processes and files.

#ifndef ESMARK_BASE_PROCESS_INTERRUPT_H_
#define ESMARK_BASE_PROCESS_INTERRUPT_H_

#include <atomic>

#include "absl/status/status.h"

namespace esmark::internal {

// Installs handlers so that SIGINT, SIGTERM and SIGHUP only make
// CheckInterrupt() fail. Even a repeated signal does not kill the process,
// because that would leave its children running.
void CatchInterrupts();

// Returns Cancelled once a signal has been caught.
absl::Status CheckInterrupt();

// Returns the flag that CheckInterrupt() reads on this thread. Worker threads
// that act for this thread may poll it.
const std::atomic<bool>& InterruptFlag();

// While this object exists, CheckInterrupt() on the thread that created it
// reads `flag` and ignores signals. It is for host programs that handle signals
// themselves, such as Python.
class ScopedInterruptFlag {
 public:
  explicit ScopedInterruptFlag(const std::atomic<bool>& flag);
  ScopedInterruptFlag(const ScopedInterruptFlag&) = delete;
  ScopedInterruptFlag& operator=(const ScopedInterruptFlag&) = delete;
  ~ScopedInterruptFlag();

 private:
  const std::atomic<bool>* const previous_;
};

}  // namespace esmark::internal

#endif  // ESMARK_BASE_PROCESS_INTERRUPT_H_
