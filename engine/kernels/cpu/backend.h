#ifndef ESMARK_ENGINE_KERNELS_CPU_BACKEND_H_
#define ESMARK_ENGINE_KERNELS_CPU_BACKEND_H_

#include <chrono>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/threads/thread_pool.h"
#include "engine/kernels/backend.h"
#include "engine/kernels/cpu/isa.h"

namespace esmark::internal::cpu {

// Returns the fast CPU backend. With one instruction set and format, a
// sequence's output has the same bits in any batch and on any number of
// threads.
std::unique_ptr<Backend> NewBackend(
    const Isa& isa, Format format, int threads,
    std::chrono::microseconds spin_time = ThreadPool::kSpinTime);

// Returns the fast CPU backend for `precision`, using the first of `isas` that
// passes the self-check or needs none. The backend's notes name the instruction
// sets that failed. Returns Unavailable if all of them fail, and Unimplemented
// for fp64.
absl::StatusOr<std::unique_ptr<Backend>> NewCheckedBackend(
    absl::Span<const Isa> isas, Precision precision, int threads,
    std::chrono::microseconds spin_time = ThreadPool::kSpinTime);

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_BACKEND_H_
