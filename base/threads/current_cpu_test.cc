#include "base/threads/current_cpu.h"

#include <sched.h>

#include <thread>

#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

#ifdef __linux__

cpu_set_t AllowedCpus() {
  cpu_set_t allowed;
  EXPECT_EQ(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
  return allowed;
}

TEST(LeaveCpuTest, MovesAndKeepsTheMask) {
  const cpu_set_t before = AllowedCpus();
  if (CPU_COUNT(&before) < 2) GTEST_SKIP() << "there is only one CPU";
  // The scheduler may move the thread between the two calls.
  bool moved = false;
  for (int attempt = 0; attempt < 100 && !moved; ++attempt)
    moved = LeaveCpu(CurrentCpu());
  EXPECT_TRUE(moved);
  const cpu_set_t after = AllowedCpus();
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
}

TEST(LeaveCpuTest, LeavesAPinnedThreadWhereItIs) {
  std::thread([] {
    const int cpu = CurrentCpu();
    cpu_set_t one = {};
    CPU_SET(cpu, &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    EXPECT_FALSE(LeaveCpu(cpu));
    const cpu_set_t after = AllowedCpus();
    EXPECT_TRUE(CPU_EQUAL(&one, &after));
  }).join();
}

#endif

TEST(LeaveCpuTest, IgnoresAnUnknownCpu) { EXPECT_FALSE(LeaveCpu(kUnknownCpu)); }

}  // namespace
}  // namespace esmark::internal
