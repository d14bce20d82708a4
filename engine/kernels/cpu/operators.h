#ifndef ESMARK_ENGINE_KERNELS_CPU_OPERATORS_H_
#define ESMARK_ENGINE_KERNELS_CPU_OPERATORS_H_

#include <memory>

#include "engine/kernels/cpu/executor.h"
#include "engine/kernels/operators.h"

namespace esmark::cpu {

// Returns the fused kernels one operator at a time, so that each can be checked
// alone. This is not fast.
std::unique_ptr<Operators> NewOperators(Executor& executor, Format format);

}  // namespace esmark::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_OPERATORS_H_
