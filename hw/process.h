// What Linux's /proc tells of processes. Elsewhere there are none to be seen.

#ifndef ESMARK_HW_PROCESS_H_
#define ESMARK_HW_PROCESS_H_

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "result/machine.h"

namespace esmark {

struct ThreadState {
  pid_t id = 0;
  bool runnable = false;  // On a CPU, or waiting for one.
  CpuSet cpus;
  // So far.
  double running_seconds = 0;
  double waiting_seconds = 0;
  int64_t preemptions = 0;
};

struct ProcessState {
  pid_t id = 0;
  pid_t parent = 0;
  std::string name;
  std::string command;  // With a NUL after each word.
  std::vector<ThreadState> threads;
};

// Those of `pids` that are alive.
std::vector<ProcessState> ReadProcesses(absl::Span<const pid_t> pids);

// As another user's process is. The two below are then empty.
bool IsClosedToUs(pid_t pid);

// "NAME=value", as it was started.
std::vector<std::string> VariablesOf(pid_t pid);
std::set<std::filesystem::path> FilesMappedBy(pid_t pid);

}  // namespace esmark

#endif  // ESMARK_HW_PROCESS_H_
