// Several threads on one engine.

#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <latch>
#include <thread>
#include <vector>

#include "base/testing.h"
#include "engine/engine.h"
#include "engine/testing/tiny_model.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

constexpr int kCallers = 3;

// Each caller uses different lengths, so that a shared buffer would corrupt the
// results.
std::vector<Outputs> RunAsCaller(const Engine& engine, int caller) {
  return Must(
      engine.Run({TokenIds(40 + 70 * caller, 4 + caller), TokenIds(9, 20)},
                 {Output::kLogits, Output::kMean}));
}

void ExpectTheSameBitsFromConcurrentCallers(const Engine& engine) {
  std::vector<std::vector<Outputs>> alone(kCallers);
  for (int caller = 0; caller < kCallers; ++caller)
    alone[caller] = RunAsCaller(engine, caller);
  std::latch ready(kCallers);
  std::vector<std::thread> callers(kCallers);
  for (int caller = 0; caller < kCallers; ++caller) {
    callers[caller] = std::thread([&, caller] {
      ready.arrive_and_wait();
      for (int request = 0; request < 10; ++request)
        EXPECT_TRUE(RunAsCaller(engine, caller) == alone[caller]) << caller;
    });
  }
  for (std::thread& caller : callers) caller.join();
}

TEST(ConcurrencyTest, TheFastBackendServesSeveralCallers) {
  ExpectTheSameBitsFromConcurrentCallers(
      Must(Engine::Load(TinyModel().Save(), {.threads = 2})));
}

TEST(ConcurrencyTest, LibTorchsBackendsServeSeveralCallers) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "the sanitizer cannot see LibTorch's own locks";
#endif
  const TinyModel model;
  ExpectTheSameBitsFromConcurrentCallers(
      Must(Engine::Load(model.Save(), {.backend = "reference", .threads = 1})));
  ExpectTheSameBitsFromConcurrentCallers(Must(
      Engine::Load(model.Save(), {.threads = 1,
                                  .device_map = "balanced",
                                  .plugin = "engine/device/sim_plugin.so"})));
}

TEST(ConcurrencyTest, CallersShareTheWeights) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__) || \
    !defined(__linux__)
  GTEST_SKIP()
      << "this reads Linux's count of memory, which a sanitizer inflates";
#endif
  const auto resident_bytes = [] {
    int64_t mapped = 0;
    int64_t resident = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    return resident * getpagesize();
  };
  const Engine engine = Must(Engine::Load("../esm2_8m", {.threads = 1}));
  RunAsCaller(engine, kCallers - 1);
  const int64_t before = resident_bytes();
  ASSERT_GT(before, 0);
  ExpectTheSameBitsFromConcurrentCallers(engine);
  // The weights are 30 MB. A workspace is seven huge pages, or 14 MB.
  EXPECT_LT(resident_bytes() - before, (kCallers - 1) * 22'000'000);
}

}  // namespace
}  // namespace esmark::internal
