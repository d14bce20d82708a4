// Finds or changes the CPU that the calling thread runs on. This works only on
// Linux.

#ifndef ESMARK_BASE_THREADS_CURRENT_CPU_H_
#define ESMARK_BASE_THREADS_CURRENT_CPU_H_

namespace esmark::internal {

inline constexpr int kUnknownCpu = -1;

// Returns the calling thread's CPU, or kUnknownCpu on other systems.
int CurrentCpu();

// If the calling thread is on `cpu`, moves it to another CPU in its affinity
// mask, and then restores the mask. Returns whether the thread moved. As a side
// effect, Linux treats the mask as explicitly set from then on, and does not
// widen it if the cpuset grows.
bool LeaveCpu(int cpu);

}  // namespace esmark::internal

#endif  // ESMARK_BASE_THREADS_CURRENT_CPU_H_
