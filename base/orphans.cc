#include "base/orphans.h"

#ifdef __linux__
#include <sys/prctl.h>
#endif
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/base/no_destructor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace esmark {
namespace {

std::vector<pid_t> Children() {
  std::vector<pid_t> children;
  std::error_code error;
  for (const auto& entry :
       std::filesystem::directory_iterator("/proc", error)) {
    pid_t pid = 0;
    if (!absl::SimpleAtoi(entry.path().filename().string(), &pid)) continue;
    std::ifstream status(entry.path() / "status");
    for (std::string line; std::getline(status, line);) {
      if (line == absl::StrCat("PPid:\t", getpid())) children.push_back(pid);
    }
  }
  return children;
}

// Children that a shell started before it became this program by exec, such as
// the `tee` behind a redirection. They are not ours to kill.
const std::vector<pid_t>& Inherited() {
  static const absl::NoDestructor inherited(Children());
  return *inherited;
}

}  // namespace

void AdoptOrphans() {
  Inherited();
#ifdef __linux__
  prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

void KillOrphans() {
  for (bool killed = true; std::exchange(killed, false);) {
    for (const pid_t pid : Children()) {
      if (absl::c_linear_search(Inherited(), pid)) continue;
      if (kill(pid, SIGKILL) == 0 && waitpid(pid, nullptr, 0) == pid) {
        killed = true;
      }
    }
  }
}

}  // namespace esmark
