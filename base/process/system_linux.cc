#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/process/system.h"

namespace esmark::internal {

std::filesystem::path OwnProgram() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

std::vector<std::string> OwnVariables() {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry)
    variables.emplace_back(*entry);
  return variables;
}

void AdoptDescendants() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

std::multimap<pid_t, pid_t> ProcessesByParent() {
  std::multimap<pid_t, pid_t> processes;
  std::error_code error;
  for (const auto& entry :
       std::filesystem::directory_iterator("/proc", error)) {
    pid_t pid = 0;
    if (!absl::SimpleAtoi(entry.path().filename().string(), &pid)) continue;
    // The format is "PID (NAME) STATE PARENT ...". NAME may contain any
    // character, so parsing starts after the last parenthesis.
    std::ifstream file(entry.path() / "stat");
    std::string text;
    std::getline(file, text, '\0');
    std::istringstream fields(text.substr(text.rfind(')') + 1));
    char state = 0;
    if (pid_t parent = 0; fields >> state >> parent)
      processes.emplace(parent, pid);
  }
  return processes;
}

// The file is kept in memory, because the temporary folder may be mounted
// noexec.
absl::StatusOr<std::filesystem::path> WriteUnnamedFile(
    std::string_view contents) {
  const int descriptor = memfd_create("esmark", MFD_CLOEXEC);
  if (descriptor < 0 || write(descriptor, contents.data(), contents.size()) !=
                            std::ssize(contents))
    return absl::ErrnoToStatus(errno, "cannot write a file in memory");
  return absl::StrCat("/proc/self/fd/", descriptor);
}

void DropCachedPages(int descriptor) {
  posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

}  // namespace esmark::internal
