// Diagnoses what would interfere with a run on this machine, or what is
// starving a process tree of CPU time.

#ifndef ESMARK_HW_DOCTOR_DOCTOR_H_
#define ESMARK_HW_DOCTOR_DOCTOR_H_

#include <sys/types.h>

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "result/result.h"

namespace esmark::internal {

struct DoctorReport {
  std::vector<Finding> findings;
  // How long the watch lasted, and the largest counts that it saw.
  double seconds = 0;
  size_t most_processes = 0;
  size_t most_threads = 0;
  bool complete = true;  // If not, a finding says why.
};

// Checks this machine's load, the OpenMP environment variables, and whether
// threads can be bound. Takes about half a second.
DoctorReport ExamineMachine();

// Watches `pid` and its descendants until they exit or `duration` has passed.
// Returns InvalidArgument if the process does not exist, and Unimplemented
// without Linux's /proc.
absl::StatusOr<DoctorReport> ExamineProcess(pid_t pid, absl::Duration duration);

// Runs `command` with its output sent to standard error, and watches it and its
// descendants until it exits. They are stopped on an interrupt, or once
// `duration` has passed. Returns Unimplemented without Linux's /proc.
absl::StatusOr<DoctorReport> ExamineCommand(std::vector<std::string> command,
                                            absl::Duration duration);

}  // namespace esmark::internal

#endif  // ESMARK_HW_DOCTOR_DOCTOR_H_
