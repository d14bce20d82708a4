#include "base/threads/thread_pool.h"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "hwy/cache_control.h"

namespace esmark::internal {
namespace {

using Clock = std::chrono::steady_clock;

// About as long as the scheduler lets a thread run while another is waiting.
constexpr std::chrono::milliseconds kTimeSlice{2};

// Yielding costs a thread its turn on a shared CPU, so a short wait spins
// without yielding.
constexpr std::chrono::microseconds kSpinTimeWithoutYielding{100};

// Returns the value of `word` once it is no longer `old`.
int AwaitChange(const std::atomic<int>& word, int old,
                std::chrono::microseconds spin_time) {
  const Clock::time_point start = Clock::now();
  while (word == old) {
    const Clock::duration waited = Clock::now() - start;
    if (waited >= spin_time) {
      word.wait(old);
    } else if (waited >= kSpinTimeWithoutYielding) {
      std::this_thread::yield();
    } else {
      hwy::Pause();
    }
  }
  return word;
}

}  // namespace

ThreadPool::ThreadPool(int threads, std::chrono::microseconds spin_time)
    : spin_time_(spin_time) {
  absl::Cleanup stop_if_one_fails_to_start = [this] { Stop(); };
  for (int thread = 1; thread < threads; ++thread)
    workers_.emplace_back([this, thread] { Serve(thread); });
  std::move(stop_if_one_fails_to_start).Cancel();
}

ThreadPool::~ThreadPool() { Stop(); }

void ThreadPool::Stop() {
  stopping_ = true;
  ++round_;
  round_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::Run(int count, Task task) {
  caller_cpu_ = CurrentCpu();
  task_ = &task;
  count_ = count;
  unfinished_ = count;
  unclaimed_ = count;
  ++round_;
  round_.notify_all();
  while (RunOneTask(0)) {
  }
  for (int left = unfinished_; left != 0;)
    left = AwaitChange(unfinished_, left, spin_time_);
  if (failed_.exchange(false)) std::rethrow_exception(failure_);
}

void ThreadPool::Serve(int thread) {
  // Only spinning workers need to move: the scheduler picks a CPU for a
  // sleeping worker each time that it wakes.
  const bool may_move = spin_time_.count() > 0;
  Clock::time_point gave_way = Clock::now();
  for (int seen = AwaitChange(round_, 0, spin_time_); !stopping_;
       seen = AwaitChange(round_, seen, spin_time_)) {
    do {
      if (Clock::now() - gave_way >= kTimeSlice) {
        if (!may_move || !LeaveCpu(caller_cpu_)) std::this_thread::yield();
        gave_way = Clock::now();
      }
    } while (RunOneTask(thread));
  }
}

bool ThreadPool::RunOneTask(int thread) {
  // Unlike a compare-and-swap, a decrement never needs a retry, however many
  // threads compete for a task.
  const int left = unclaimed_--;
  if (left <= 0) return false;
  try {
    (*task_)(count_ - left, thread);
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }
  if (--unfinished_ == 0) unfinished_.notify_one();
  return true;
}

}  // namespace esmark::internal
