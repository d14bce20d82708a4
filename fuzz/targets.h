#ifndef ESMARK_FUZZ_TARGETS_H_
#define ESMARK_FUZZ_TARGETS_H_

#include <map>
#include <string_view>

namespace esmark {

// Each of these shows arbitrary bytes to our parsers of one kind of input, and
// uses what they accept. A broken promise ends the process.

using FuzzTarget = void (*)(std::string_view bytes);

// Each has a folder of that name in corpus/.
const std::map<std::string_view, FuzzTarget>& FuzzTargets();

}  // namespace esmark

#endif  // ESMARK_FUZZ_TARGETS_H_
