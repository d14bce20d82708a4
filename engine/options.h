#ifndef ESMARK_ENGINE_OPTIONS_H_
#define ESMARK_ENGINE_OPTIONS_H_

#include <string>

#include "engine/kernels/precision.h"

namespace esmark {

struct EngineOptions {
  Precision precision = Precision::kFp32;

  // "fast", or "reference" for plain ATen operators.
  std::string backend = "fast";

  std::string device = "cpu";

  // Zero is one for each core that the affinity mask and the CPU quota allow.
  int threads = 0;

  // For the fast CPU backend, such as "avx2". Empty is the machine's best.
  std::string isa;

  // The most tokens that share a batch; a longer sequence runs alone. Zero
  // suits the number of threads.
  int batch_tokens = 0;
};

inline constexpr int kMaxThreads = 1024;

}  // namespace esmark

#endif  // ESMARK_ENGINE_OPTIONS_H_
