// Reading a mapped file past its present end raises SIGBUS. A training run that
// saves its checkpoint again would so kill whoever is loading it.

#ifndef ESMARK_BASE_FILES_TRUNCATION_GUARD_H_
#define ESMARK_BASE_FILES_TRUNCATION_GUARD_H_

#include <string_view>

namespace esmark {

// From now on, such a read within `mapping` gives zeros. The first call
// installs a handler of SIGBUS, which leaves any other fault to the earlier
// handler. Up to 1,024 mappings are guarded at once.
void GuardAgainstTruncation(std::string_view mapping);

// Whether that has happened.
bool WasTruncated(std::string_view mapping);

// Call this before unmapping. It ignores a mapping that is not guarded.
void StopGuarding(std::string_view mapping);

}  // namespace esmark

#endif  // ESMARK_BASE_FILES_TRUNCATION_GUARD_H_
