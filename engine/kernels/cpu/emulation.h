// Lets any machine test every format, with the products that it lacks emulated.

#ifndef ESMARK_ENGINE_KERNELS_CPU_EMULATION_H_
#define ESMARK_ENGINE_KERNELS_CPU_EMULATION_H_

#include <vector>

#include "engine/kernels/cpu/isa.h"

namespace esmark::cpu {

// A MatrixUnit in plain C++, which stands in for AMX.
void MultiplyInScalars(const MatrixProduct& product);

// Returns AvailableIsas(), and then one named "emulated" that has every format.
// Those without a matrix unit get MultiplyInScalars().
std::vector<Isa> IsasWithEmulation();

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_EMULATION_H_
