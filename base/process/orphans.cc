#include "base/process/orphans.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/base/no_destructor.h"
#include "base/process/system.h"

namespace esmark::internal {
namespace {

std::vector<pid_t> Children() {
  std::vector<pid_t> children;
  for (const auto& [parent, pid] : ProcessesByParent()) {
    if (parent == getpid()) children.push_back(pid);
  }
  return children;
}

}  // namespace

const std::vector<pid_t>& InheritedChildren() {
  static const absl::NoDestructor inherited(Children());
  return *inherited;
}

void AdoptOrphans() {
  InheritedChildren();
  AdoptDescendants();
}

void KillOrphans() {
  for (bool killed = true; std::exchange(killed, false);) {
    for (const pid_t pid : Children()) {
      if (absl::c_linear_search(InheritedChildren(), pid)) continue;
      if (kill(pid, SIGKILL) == 0 && waitpid(pid, nullptr, 0) == pid)
        killed = true;
    }
  }
}

}  // namespace esmark::internal
