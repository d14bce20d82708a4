#ifndef ESMARK_FUZZ_TARGETS_H_
#define ESMARK_FUZZ_TARGETS_H_

#include <map>
#include <string_view>

namespace esmark::internal {

// A fuzz target feeds arbitrary bytes to the parsers for one kind of input, and
// then uses whatever they accept. It aborts the process if an invariant is
// violated.

using FuzzTarget = void (*)(std::string_view bytes);

// Returns the targets by name. Each has its seed inputs in corpus/NAME.
const std::map<std::string_view, FuzzTarget>& FuzzTargets();

}  // namespace esmark::internal

#endif  // ESMARK_FUZZ_TARGETS_H_
