// Starting a program without a shell, and finding what it started in turn.

#ifndef ESMARK_BASE_PROCESS_SPAWN_H_
#define ESMARK_BASE_PROCESS_SPAWN_H_

#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark {

struct SpawnOptions {
  std::vector<std::string> variables;  // "NAME=value", added to ours.
  int input = STDIN_FILENO;
  int output = STDOUT_FILENO;
  std::filesystem::path log;  // Its standard error is appended. Empty is ours.
  bool own_group = false;
};

// Starts `command`, looked up in PATH, on the CPUs of the calling thread. A
// program that cannot be started is InvalidArgument, or Unavailable if the
// system is out of processes, memory or disk.
absl::StatusOr<pid_t> Spawn(std::vector<std::string> command,
                            SpawnOptions options);

// Runs `command` to its end, and returns its standard output, however it exits.
// It gets no input, and its standard error is discarded.
absl::StatusOr<std::string> OutputOf(std::vector<std::string> command);

// Such as "exited with code 1".
std::string DescribeExit(const siginfo_t& exit);

// Returns `root` and all its descendants, each after its parent.
std::vector<pid_t> ProcessTree(pid_t root);

}  // namespace esmark

#endif  // ESMARK_BASE_PROCESS_SPAWN_H_
