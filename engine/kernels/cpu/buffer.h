#ifndef ESMARK_ENGINE_KERNELS_CPU_BUFFER_H_
#define ESMARK_ENGINE_KERNELS_CPU_BUFFER_H_

#include <cstddef>
#include <span>
#include <utility>

#include "base/huge_pages.h"

namespace esmark::internal::cpu {

// Page-aligned memory that only grows, on huge pages where the system has them.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept
      : mapping_(std::exchange(other.mapping_, {})),
        usable_(std::exchange(other.usable_, {})) {}
  ~Buffer();

  // Returns room for `count` values. Growing loses the contents, and fills with
  // zeros. Throws std::bad_alloc.
  template <typename T>
  T* Reserve(size_t count) {
    if (count * sizeof(T) > usable_.size()) Grow(count * sizeof(T));
    return data<T>();
  }

  // Like Reserve(), but rounds up to whole huge pages. Use it for data that
  // must stay in the L2 cache: small pages get arbitrary physical addresses,
  // and so cause conflict misses.
  template <typename T = float>
  T* ReserveScratch(size_t count) {
    constexpr size_t kPage = kHugePageBytes / sizeof(T);
    return Reserve<T>((count + kPage - 1) / kPage * kPage);
  }

  // Gives the memory of the first `bytes` back to the system. Their contents
  // are lost.
  void ReleaseFirst(size_t bytes);

  template <typename T>
  T* data() const {
    return reinterpret_cast<T*>(usable_.data());
  }

 private:
  void Grow(size_t bytes);

  std::span<char> mapping_;
  std::span<char> usable_;
};

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_BUFFER_H_
