// Calls that differ between operating systems. They are implemented in
// system_linux.cc and system_macos.cc.

#ifndef ESMARK_BASE_PROCESS_SYSTEM_H_
#define ESMARK_BASE_PROCESS_SYSTEM_H_

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark::internal {

#ifdef __APPLE__
inline constexpr std::string_view kSharedLibrarySuffix = ".dylib";
#else
inline constexpr std::string_view kSharedLibrarySuffix = ".so";
#endif

// Returns the path of the running executable.
std::filesystem::path OwnProgram();

// Returns this process's environment, as "NAME=value" entries.
std::vector<std::string> OwnVariables();

// Makes this process the parent of every descendant whose own parent dies. Does
// nothing on systems that do not support that.
void AdoptDescendants();

// Returns the pid of every process, keyed by its parent's pid. The map is empty
// on systems other than Linux.
std::multimap<pid_t, pid_t> ProcessesByParent();

// Returns a path at which this process can read or dlopen() `contents`. The
// file is gone when the process ends.
absl::StatusOr<std::filesystem::path> WriteUnnamedFile(
    std::string_view contents);

// Evicts an open file from the page cache, on systems where that needs no
// privilege.
void DropCachedPages(int descriptor);

}  // namespace esmark::internal

#endif  // ESMARK_BASE_PROCESS_SYSTEM_H_
