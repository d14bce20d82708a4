// Starts programs without a shell, and finds their descendants.

#ifndef ESMARK_BASE_PROCESS_SPAWN_H_
#define ESMARK_BASE_PROCESS_SPAWN_H_

#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark::internal {

struct SpawnOptions {
  // "NAME=value" entries, added to this process's environment.
  std::vector<std::string> variables;
  int input = STDIN_FILENO;
  int output = STDOUT_FILENO;
  // The child's standard error is appended to this file. If the path is empty,
  // the child shares this process's standard error.
  std::filesystem::path log;
  bool own_group = false;
};

// Starts `command`, looked up in PATH, with the calling thread's CPU affinity,
// and returns its pid. If it cannot be started, returns Unavailable when the
// system is out of processes, file descriptors, memory or disk, and
// InvalidArgument otherwise.
absl::StatusOr<pid_t> Spawn(std::vector<std::string> command,
                            SpawnOptions options);

// Runs `command` to completion and returns its standard output, whatever its
// exit status. It gets no input, and its standard error is discarded. It is
// killed once it has printed 1 MiB.
absl::StatusOr<std::string> OutputOf(std::vector<std::string> command);

// Returns how a process ended, such as "exited with code 1".
std::string DescribeExit(const siginfo_t& exit);

// Returns `root` and all its descendants, each after its parent.
std::vector<pid_t> ProcessTree(pid_t root);

}  // namespace esmark::internal

#endif  // ESMARK_BASE_PROCESS_SPAWN_H_
