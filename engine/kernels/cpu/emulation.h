// Lets any machine test every format, by emulating the multiply instructions
// that it lacks.

#ifndef ESMARK_ENGINE_KERNELS_CPU_EMULATION_H_
#define ESMARK_ENGINE_KERNELS_CPU_EMULATION_H_

#include <vector>

#include "engine/kernels/cpu/isa.h"

namespace esmark::internal::cpu {

// A MatrixUnit in plain C++, which stands in for AMX.
void MultiplyInScalars(const MatrixProduct& product);

// Returns AvailableIsas(), followed by an Isa named "emulated" that has every
// format. Each Isa without a matrix unit gets MultiplyInScalars().
std::vector<Isa> IsasWithEmulation();

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_EMULATION_H_
