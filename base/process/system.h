// What each operating system does in its own way.

#ifndef ESMARK_BASE_PROCESS_SYSTEM_H_
#define ESMARK_BASE_PROCESS_SYSTEM_H_

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace esmark {

#ifdef __APPLE__
inline constexpr std::string_view kSharedLibrarySuffix = ".dylib";
#else
inline constexpr std::string_view kSharedLibrarySuffix = ".so";
#endif

// The file of the running program.
std::filesystem::path OwnProgram();

// The environment, as "NAME=value".
std::vector<std::string> OwnVariables();

// Makes this process the parent of every descendant whose own parent dies,
// where the system can.
void AdoptDescendants();

// Every process, by its parent. Empty where the system does not tell.
std::multimap<pid_t, pid_t> ProcessesByParent();

// Returns a path at which this process can read or dlopen() `contents`. The
// file is gone when the process ends.
absl::StatusOr<std::filesystem::path> WriteUnnamedFile(
    std::string_view contents);

// Drops an open file from the system's cache, where that needs no privilege.
void DropCachedPages(int descriptor);

}  // namespace esmark

#endif  // ESMARK_BASE_PROCESS_SYSTEM_H_
