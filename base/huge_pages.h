#ifndef ESMARK_BASE_HUGE_PAGES_H_
#define ESMARK_BASE_HUGE_PAGES_H_

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace esmark::internal {

inline constexpr size_t kHugePageBytes = size_t{2} << 20;

// Asks the kernel to back newly allocated memory with transparent huge pages,
// if the system has them. Filling the memory then takes 512 times fewer page
// faults.
inline void PreferHugePages([[maybe_unused]] void* start,
                            [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(kHugePageBytes, kHugePageBytes, start, bytes) != nullptr)
    madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace esmark::internal

#endif  // ESMARK_BASE_HUGE_PAGES_H_
