#ifndef ESMARK_RESULT_CAPABILITY_H_
#define ESMARK_RESULT_CAPABILITY_H_

#include <array>
#include <string_view>

namespace esmark::internal {

// The optional parts of the protocol (docs/protocol.md). A subject lists those
// that it implements in "supports".
enum class Capability {
  kLayers,
  kTokenize,
  kContacts,
  kOperators,
  kLoading,  // Every class, format and option of docs/loading.md.
  kSeveralDevices,
  kFallbacks,
  kSameBits,
};

inline std::string_view Name(Capability capability) {
  constexpr std::array kNames = {"layers",    "tokenize", "contacts",
                                 "operators", "loading",  "several-devices",
                                 "fallbacks", "same-bits"};
  return kNames[static_cast<int>(capability)];
}

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_CAPABILITY_H_
