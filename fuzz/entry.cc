// The libFuzzer entry point. tools/fuzz.py builds it, and selects the target
// with the environment variable ESMARK_FUZZ_TARGET.

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const esmark::internal::FuzzTarget target =
      esmark::internal::FuzzTargets().at(std::getenv("ESMARK_FUZZ_TARGET"));
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
