// Intel's matrix unit, by way of the oneDNN inside LibTorch. This has never run
// on that hardware.

#ifndef ESMARK_ENGINE_KERNELS_CPU_AMX_H_
#define ESMARK_ENGINE_KERNELS_CPU_AMX_H_

#include "engine/kernels/cpu/kernels.h"

namespace esmark::cpu {

// Whether the CPU has AMX for bf16, and the system lets this process use it.
bool HasAmx();

// A MatrixUnit. It throws on a CPU without AVX-512.
void MultiplyOnAmx(const MatrixProduct& product);

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_AMX_H_
