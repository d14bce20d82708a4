#include "base/process/spawn.h"

#include <fcntl.h>
#include <spawn.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/process/system.h"

namespace esmark::internal {
namespace {

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

void AppendInheritedVariables(std::vector<std::string>& variables) {
  const std::vector<std::string> added = variables;
  for (std::string& entry : OwnVariables()) {
    const bool replaced =
        std::ranges::any_of(added, [&](std::string_view variable) {
          return entry.starts_with(variable.substr(0, variable.find('=') + 1));
        });
    if (!replaced) variables.push_back(std::move(entry));
  }
}

}  // namespace

absl::StatusOr<pid_t> Spawn(std::vector<std::string> command,
                            SpawnOptions options) {
  if (command.empty()) return absl::InvalidArgumentError("empty command");
  AppendInheritedVariables(options.variables);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (options.input != STDIN_FILENO)
    posix_spawn_file_actions_adddup2(&files, options.input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, options.output, STDOUT_FILENO);
  if (!options.log.empty()) {
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, options.log.c_str(),
                                     O_WRONLY | O_CREAT | O_APPEND, 0666);
  }
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(
      &attributes,
      POSIX_SPAWN_SETSIGDEF | (options.own_group ? POSIX_SPAWN_SETPGROUP : 0));
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, command.front().c_str(), &files,
                                 &attributes, Pointers(command).data(),
                                 Pointers(options.variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return pid;
  const bool is_shortage = error == EAGAIN || error == ENOMEM ||
                           error == ENOSPC || error == EDQUOT ||
                           error == EMFILE || error == ENFILE;
  return absl::Status(
      is_shortage ? absl::StatusCode::kUnavailable
                  : absl::StatusCode::kInvalidArgument,
      absl::StrCat("cannot run ", command.front(), ": ", std::strerror(error)));
}

absl::StatusOr<std::string> OutputOf(std::vector<std::string> command) {
  std::array<int, 2> pipe_ends = {};
  if (pipe(pipe_ends.data()) != 0)
    return absl::ErrnoToStatus(errno, "cannot make a pipe");
  const auto [read_end, write_end] = pipe_ends;
  const int no_input = open("/dev/null", O_RDONLY | O_CLOEXEC);
  for (const int end : pipe_ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  const absl::Cleanup closer = [&] {
    close(read_end);
    close(no_input);
  };
  const absl::StatusOr<pid_t> pid =
      Spawn(std::move(command),
            {.input = no_input, .output = write_end, .log = "/dev/null"});
  close(write_end);
  ABSL_RETURN_IF_ERROR(pid.status());

  constexpr size_t kMaxBytes = 1 << 20;
  std::string output;
  std::array<char, 4096> piece;
  while (output.size() < kMaxBytes) {
    const ssize_t count = read(read_end, piece.data(), piece.size());
    if (count > 0) output.append(piece.data(), count);
    if (count == 0 || (count < 0 && errno != EINTR)) break;
  }
  if (output.size() >= kMaxBytes) kill(*pid, SIGKILL);
  while (waitpid(*pid, nullptr, 0) < 0 && errno == EINTR) {
  }
  return output;
}

std::string DescribeExit(const siginfo_t& exit) {
  if (exit.si_code == CLD_EXITED)
    return absl::StrCat("exited with code ", exit.si_status);
  return absl::StrCat("was killed by signal ", exit.si_status, " (",
                      strsignal(exit.si_status), ")");
}

std::vector<pid_t> ProcessTree(pid_t root) {
  std::multimap<pid_t, pid_t> unvisited = ProcessesByParent();
  std::vector<pid_t> tree = {root};
  for (size_t i = 0; i < tree.size(); ++i) {
    while (const auto child = unvisited.extract(tree[i]))
      tree.push_back(child.mapped());
  }
  return tree;
}

}  // namespace esmark::internal
