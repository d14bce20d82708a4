// Distinguishes a faulty subject from a machine that has run out of disk space
// or threads.

#ifndef ESMARK_SUBJECT_CLIENT_SHORTAGE_H_
#define ESMARK_SUBJECT_CLIENT_SHORTAGE_H_

#include <cstdint>
#include <filesystem>

#include "absl/status/status.h"

namespace esmark::internal {

// Returns Unavailable if the system could not start all the threads needed by a
// subject with `threads` threads and by the reference that checks it.
absl::Status CheckCanStartThreads(int threads);

// What a request needed of the machine.
struct Resources {
  std::filesystem::path folder;  // The subject's temporary folder.
  int64_t file_bytes = 0;        // How much it had to write there.
  int threads = 0;
};

// Returns Unavailable if the machine lacks some of `needed`, so that a correct
// subject might have failed too. Otherwise returns the subject's `failure`.
absl::Status BlameShortageIfAny(absl::Status failure, const Resources& needed);

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_CLIENT_SHORTAGE_H_
