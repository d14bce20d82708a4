// Reads the state of processes from Linux's /proc. On other systems, these
// functions find no processes.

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

namespace esmark::internal {

struct ThreadState {
  pid_t id = 0;
  bool runnable = false;  // On a CPU, or waiting for one.
  CpuSet cpus;
  // Totals since the thread started.
  double running_seconds = 0;
  double waiting_seconds = 0;
  int64_t preemptions = 0;
};

struct ProcessState {
  pid_t id = 0;
  pid_t parent = 0;
  std::string name;
  std::string command;  // With a NUL after each argument.
  std::vector<ThreadState> threads;
};

// Returns the state of each of `pids` that is alive.
std::vector<ProcessState> ReadProcesses(absl::Span<const pid_t> pids);

// Returns whether we lack permission to inspect the process, for example
// because another user owns it. VariablesOf() and FilesMappedBy() then return
// nothing.
bool IsInaccessible(pid_t pid);

// Returns the environment that the process started with, as "NAME=value".
std::vector<std::string> VariablesOf(pid_t pid);
std::set<std::filesystem::path> FilesMappedBy(pid_t pid);

}  // namespace esmark::internal

#endif  // ESMARK_HW_PROCESS_H_
