// The macOS implementation of system.h. It is untested: it has never been run.

#include <crt_externs.h>
#include <mach-o/dyld.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/process/system.h"

namespace esmark::internal {

std::filesystem::path OwnProgram() {
  uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::string path(size, '\0');
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.data());
}

std::vector<std::string> OwnVariables() {
  std::vector<std::string> variables;
  for (char** entry = *_NSGetEnviron(); *entry != nullptr; ++entry)
    variables.emplace_back(*entry);
  return variables;
}

void AdoptDescendants() {}

std::multimap<pid_t, pid_t> ProcessesByParent() { return {}; }

absl::StatusOr<std::filesystem::path> WriteUnnamedFile(
    std::string_view contents) {
  std::FILE* file = std::tmpfile();
  if (file == nullptr ||
      std::fwrite(contents.data(), contents.size(), 1, file) != 1 ||
      std::fflush(file) != 0)
    return absl::ErrnoToStatus(errno, "cannot write a temporary file");
  return absl::StrCat("/dev/fd/", fileno(file));
}

void DropCachedPages(int /*descriptor*/) {}

}  // namespace esmark::internal
