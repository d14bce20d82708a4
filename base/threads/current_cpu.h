// Which CPU the calling thread is on. Only Linux tells.

#ifndef ESMARK_BASE_THREADS_CURRENT_CPU_H_
#define ESMARK_BASE_THREADS_CURRENT_CPU_H_

namespace esmark {

inline constexpr int kUnknownCpu = -1;

int CurrentCpu();

// If the calling thread is on `cpu`, moves it to another that its affinity mask
// allows, and leaves the mask as it was. Returns whether it moved. Linux then
// takes the mask as chosen, and does not widen it if the cpuset grows.
bool LeaveCpu(int cpu);

}  // namespace esmark

#endif  // ESMARK_BASE_THREADS_CURRENT_CPU_H_
