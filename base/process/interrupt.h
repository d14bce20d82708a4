// Ctrl-C as an ordinary error, so that children and files are cleaned up by the
// same destructors as ever.

#ifndef ESMARK_BASE_PROCESS_INTERRUPT_H_
#define ESMARK_BASE_PROCESS_INTERRUPT_H_

#include "absl/status/status.h"

namespace esmark {

// From now on SIGINT, SIGTERM and SIGHUP only make CheckInterrupt() fail,
// however often they come: dying of one would leave children behind.
void CatchInterrupts();

// Returns Cancelled once a signal has been caught.
absl::Status CheckInterrupt();

}  // namespace esmark

#endif  // ESMARK_BASE_PROCESS_INTERRUPT_H_
