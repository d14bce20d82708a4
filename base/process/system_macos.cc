// This has never run.

#include <crt_externs.h>
#include <mach-o/dyld.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/process/system.h"

namespace esmark {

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

void DropCachedPages(int /*descriptor*/) {}

}  // namespace esmark
