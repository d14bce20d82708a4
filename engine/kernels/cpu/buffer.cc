#include "engine/kernels/cpu/buffer.h"

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <utility>

namespace esmark::internal::cpu {

Buffer::~Buffer() {
  if (!mapping_.empty()) munmap(mapping_.data(), mapping_.size());
}

void Buffer::ReleaseFirst(size_t bytes) {
  madvise(usable_.data(), bytes / kHugePageBytes * kHugePageBytes,
          MADV_DONTNEED);
}

void Buffer::Grow(size_t bytes) {
  const Buffer old = std::move(*this);
  // The slack is for alignment. At least a small page of it is left at the end,
  // where vector loads may run over.
  size_t room = bytes + kHugePageBytes;
  void* start = mmap(nullptr, room, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mapping_ = {static_cast<char*>(start), room};
  usable_ = {static_cast<char*>(std::align(kHugePageBytes, bytes, start, room)),
             bytes};
  PreferHugePages(usable_.data(), bytes);
}

}  // namespace esmark::internal::cpu
