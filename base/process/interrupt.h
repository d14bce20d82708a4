// Ctrl-C as an ordinary error, so that children and files are cleaned up by the
// same destructors as ever.

#ifndef ESMARK_BASE_PROCESS_INTERRUPT_H_
#define ESMARK_BASE_PROCESS_INTERRUPT_H_

#include <atomic>

#include "absl/status/status.h"

namespace esmark {

// From now on SIGINT, SIGTERM and SIGHUP only make CheckInterrupt() fail,
// however often they come: dying of one would leave children behind.
void CatchInterrupts();

// Returns Cancelled once a signal has been caught.
absl::Status CheckInterrupt();

// The flag that CheckInterrupt() reads on this thread. Threads that work for
// this one may watch it.
const std::atomic<bool>& InterruptFlag();

// While this lives, the thread that made it is interrupted by `flag` instead of
// by signals. It is for hosts that handle signals themselves, such as Python.
class ScopedInterruptFlag {
 public:
  explicit ScopedInterruptFlag(const std::atomic<bool>& flag);
  ScopedInterruptFlag(const ScopedInterruptFlag&) = delete;
  ScopedInterruptFlag& operator=(const ScopedInterruptFlag&) = delete;
  ~ScopedInterruptFlag();

 private:
  const std::atomic<bool>* const previous_;
};

}  // namespace esmark

#endif  // ESMARK_BASE_PROCESS_INTERRUPT_H_
