// What would spoil a run on this machine, or is starving a process tree.

#ifndef ESMARK_HW_DOCTOR_DOCTOR_H_
#define ESMARK_HW_DOCTOR_DOCTOR_H_

#include <sys/types.h>

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "result/result.h"

namespace esmark {

struct DoctorReport {
  std::vector<Finding> findings;
  // What was watched.
  double seconds = 0;
  size_t most_processes = 0;
  size_t most_threads = 0;
  bool complete = true;  // If not, a finding says why.
};

// Takes about half a second.
DoctorReport ExamineMachine();

// Watches `pid` and its descendants until they end, or for `duration`. A
// process that does not exist is InvalidArgument.
absl::StatusOr<DoctorReport> ExamineProcess(pid_t pid, absl::Duration duration);

// Runs `command` with its output on standard error, and watches it and its
// descendants to its end. An interrupt, or the end of `duration`, stops them.
absl::StatusOr<DoctorReport> ExamineCommand(std::vector<std::string> command,
                                            absl::Duration duration);

}  // namespace esmark

#endif  // ESMARK_HW_DOCTOR_DOCTOR_H_
