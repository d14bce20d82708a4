#ifndef ESMARK_ENGINE_DEVICE_FALLBACKS_H_
#define ESMARK_ENGINE_DEVICE_FALLBACKS_H_

#include <map>
#include <set>
#include <string>

namespace esmark {

// The operators, such as "aten::addmm", that fell back from a device to the
// CPU. The key is the part of the model that called them: "linear", "attention"
// or "other".
using CpuFallbacks = std::map<std::string, std::set<std::string>>;

}  // namespace esmark

#endif  // ESMARK_ENGINE_DEVICE_FALLBACKS_H_
