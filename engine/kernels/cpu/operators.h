#ifndef ESMARK_ENGINE_KERNELS_CPU_OPERATORS_H_
#define ESMARK_ENGINE_KERNELS_CPU_OPERATORS_H_

#include "base/array.h"
#include "engine/kernels/backend.h"
#include "engine/kernels/cpu/executor.h"

namespace esmark::internal::cpu {

// Runs the part of the fused kernels that computes `op`, so that it can be
// checked alone. This is not fast.
Array RunOperator(Operator op, const Arrays& inputs, Format format,
                  Executor& executor);

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_OPERATORS_H_
