// Once its workspace is large enough, the engine must allocate no more memory.

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <new>
#include <random>
#include <vector>

#include "base/testing.h"
#include "engine/engine.h"
#include "engine/testing/tiny_model.h"
#include "gtest/gtest.h"

namespace {
std::atomic<int64_t> allocations = 0;
std::atomic<int64_t> mappings = 0;
}  // namespace

// The fast backend's buffers are mapped, so operator new does not see them.
#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)
#define ESMARK_COUNTS_MAPPINGS
// NOLINTNEXTLINE(readability-*): This is the C library's function.
extern "C" void* mmap(void* address, size_t bytes, int protection, int flags,
                      int file, off_t offset) noexcept {
  ++mappings;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(
      syscall(SYS_mmap, address, bytes, protection, flags, file, offset));
}
#endif

[[gnu::noinline]] void* operator new(size_t bytes,
                                     const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(std::max<size_t>(bytes, 1));
}
[[gnu::noinline]] void* operator new(size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory,
                                       size_t /*bytes*/) noexcept {
  std::free(memory);
}

namespace esmark::internal {
namespace {

int64_t AllocationsInARun(int layers, const EngineOptions& options) {
  const TinyModel model(36, 3, 77, layers);
  Engine engine = Must(Engine::Load(model.Save(), options));
  const std::vector<TokenIds> sequences = {TokenIds(900, 5), TokenIds(31, 6)};
  Must(engine.Run(sequences, {Output::kMean}));
  const int64_t before = allocations;
  Must(engine.Run(sequences, {Output::kMean}));
  return allocations - before;
}

int64_t ResidentBytes() {
  int64_t mapped = 0;
  int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * getpagesize();
}

TEST(SteadyStateTest, NoLayerAllocates) {
  for (const Precision precision : {Precision::kFp32, Precision::kBf16}) {
    const EngineOptions fast = {.precision = precision, .threads = 2};
    EXPECT_EQ(AllocationsInARun(9, fast), AllocationsInARun(1, fast));
  }
  // Check that the count does detect a backend that allocates.
  const EngineOptions plain = {.backend = "reference", .threads = 1};
  EXPECT_GT(AllocationsInARun(9, plain), AllocationsInARun(1, plain));
}

TEST(SteadyStateTest, OnlyTheFirstRunMapsBuffers) {
#ifndef ESMARK_COUNTS_MAPPINGS
  GTEST_SKIP() << "mmap() is not counted in this build";
#endif
  const TinyModel model;
  const Engine engine = Must(Engine::Load(model.Save(), {.threads = 2}));
  const auto mappings_in_a_run = [&] {
    const int64_t before = mappings;
    Must(engine.Run({TokenIds(900, 5), TokenIds(31, 6)}, {Output::kMean}));
    return mappings - before;
  };
  EXPECT_GT(mappings_in_a_run(), 0);
  EXPECT_EQ(mappings_in_a_run(), 0);
}

TEST(SteadyStateTest, MemoryStaysLevelOverTenThousandSequences) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer holds on to freed memory";
#endif
  const TinyModel model;
  Engine engine = Must(Engine::Load(model.Save(), {.threads = 2}));
  std::mt19937 random(1);
  const auto run = [&](int count) {
    for (int done = 0; done < count; done += 50) {
      std::vector<TokenIds> sequences(50);
      for (TokenIds& ids : sequences) ids.assign(1 + random() % 300, 5);
      Must(engine.Run(sequences, {Output::kMean}));
    }
  };
  run(1000);
  const int64_t before = ResidentBytes();
  ASSERT_GT(before, 0);
  run(10'000);
  // Keeping one vector of each sequence would take more.
  EXPECT_LT(ResidentBytes() - before, 1 << 20);
}

}  // namespace
}  // namespace esmark::internal
