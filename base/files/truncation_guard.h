// Keeps the process alive when a memory-mapped file is truncated. Reading such
// a file past its new end raises SIGBUS, so a training run that overwrites its
// checkpoint would otherwise kill any process that is loading it.

#ifndef ESMARK_BASE_FILES_TRUNCATION_GUARD_H_
#define ESMARK_BASE_FILES_TRUNCATION_GUARD_H_

#include <string_view>

namespace esmark::internal {

// Guards `mapping`: after a read past the end of its file, the whole mapping
// reads as zeros. The first call installs a SIGBUS handler, which passes any
// other fault to the previous handler. At most 1,024 mappings are guarded at
// once, and further ones are left unguarded.
void GuardAgainstTruncation(std::string_view mapping);

// Returns whether a read past the end of the file has happened in `mapping`.
bool WasTruncated(std::string_view mapping);

// Call this before unmapping. It ignores a mapping that is not guarded.
void StopGuarding(std::string_view mapping);

}  // namespace esmark::internal

#endif  // ESMARK_BASE_FILES_TRUNCATION_GUARD_H_
