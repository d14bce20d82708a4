// Tells a machine that has run out of disk or threads from a faulty subject.

#ifndef ESMARK_SUBJECT_CLIENT_SHORTAGE_H_
#define ESMARK_SUBJECT_CLIENT_SHORTAGE_H_

#include <cstdint>
#include <filesystem>

#include "absl/status/status.h"

namespace esmark {

// Unavailable if a subject with `threads` threads, and the judge beside it,
// could not start all the threads that they need.
absl::Status CheckCanStartThreads(int threads);

// What a request needed of the machine.
struct Resources {
  std::filesystem::path folder;  // The subject's temporary folder.
  int64_t file_bytes = 0;        // How much it had to write there.
  int threads = 0;
};

// Returns a subject's `failure`, or Unavailable if a sound subject might have
// failed too, because the machine lacks some of `needed`.
absl::Status UnlessShortage(absl::Status failure, const Resources& needed);

}  // namespace esmark

#endif  // ESMARK_SUBJECT_CLIENT_SHORTAGE_H_
