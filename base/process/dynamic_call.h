#ifndef ESMARK_BASE_PROCESS_DYNAMIC_CALL_H_
#define ESMARK_BASE_PROCESS_DYNAMIC_CALL_H_

#include <dlfcn.h>

namespace esmark::internal {

inline constexpr int kNoSuchFunction = -1;

// Calls the C function `name` in a library that dlopen() has opened, and
// returns its status code. Nothing checks the arguments, so each must have
// exactly the type that the function declares. Returns kNoSuchFunction if
// `library` is null or lacks the function.
template <typename... Arguments>
int CallInLibrary(void* library, const char* name, Arguments... arguments) {
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) return kNoSuchFunction;
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

}  // namespace esmark::internal

#endif  // ESMARK_BASE_PROCESS_DYNAMIC_CALL_H_
