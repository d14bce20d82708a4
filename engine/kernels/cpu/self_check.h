#ifndef ESMARK_ENGINE_KERNELS_CPU_SELF_CHECK_H_
#define ESMARK_ENGINE_KERNELS_CPU_SELF_CHECK_H_

#include "engine/kernels/cpu/isa.h"

namespace esmark::internal::cpu {

// Runs each operator on a small sample, and returns whether all of them agree
// with plain loops in fp64. That takes a few milliseconds. It finds the gross
// errors of a kernel that misuses an instruction; subtle ones are for the
// conformance cases.
bool PassesSelfCheck(const Isa& isa, Format format);

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_SELF_CHECK_H_
