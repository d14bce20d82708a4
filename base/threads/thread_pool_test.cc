#include "base/threads/thread_pool.h"

#include <atomic>
#include <chrono>
#include <latch>
#include <new>
#include <numeric>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

TEST(ThreadPoolTest, RunsEachTaskOnceInEveryRound) {
  for (const int threads : {1, 2, 7}) {
    ThreadPool pool(threads);
    for (int count = 0; count < 300; ++count) {
      std::vector<int> runs(count);
      std::vector<int> by_thread(threads);
      pool.Run(count, [&](int task, int thread) {
        ++runs[task];
        ++by_thread.at(thread);
      });
      ASSERT_THAT(runs, testing::Each(1));
      ASSERT_EQ(std::reduce(by_thread.begin(), by_thread.end()), count);
    }
  }
}

TEST(ThreadPoolTest, WakesThreadsThatHaveGoneToSleep) {
  ThreadPool pool(4);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::latch all_running(4);
  pool.Run(
      4, [&](int /*task*/, int /*thread*/) { all_running.arrive_and_wait(); });
  EXPECT_TRUE(all_running.try_wait());
}

TEST(ThreadPoolTest, StopsWhateverItsThreadsAreDoing) {
  for (int trial = 0; trial < 100; ++trial) {
    ThreadPool pool(64);
    std::atomic<int> runs = 0;
    for (int round = 0; round < trial; ++round)
      pool.Run(3, [&](int, int) { ++runs; });
    ASSERT_EQ(runs, 3 * trial);
  }
}

TEST(ThreadPoolTest, HandsAnExceptionToTheCaller) {
  ThreadPool pool(3);
  EXPECT_THROW(pool.Run(9, [](int, int) { throw std::bad_alloc(); }),
               std::bad_alloc);
  EXPECT_NO_THROW(pool.Run(9, [](int, int) {}));
}

}  // namespace

}  // namespace esmark::internal
