#ifndef ESMARK_BASE_THREADS_THREAD_POOL_H_
#define ESMARK_BASE_THREADS_THREAD_POOL_H_

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/threads/current_cpu.h"

namespace esmark::internal {

// A pool whose threads claim numbered tasks in order as they become free. Each
// call of Run() is a round. A round ends when its tasks are done, without a
// barrier for all threads, so a thread that is descheduled between tasks delays
// nobody.
//
// A worker that is preempted in the middle of a task does delay the round. To
// make that rare, workers yield between tasks before their time slice ends, and
// move off the CPU of the thread that calls Run().
class ThreadPool {
 public:
  // `thread` is less than threads(). Two tasks that run at the same time never
  // get the same value, so it can index per-thread scratch space.
  using Task = absl::FunctionRef<void(int task, int thread)>;

  // How long an idle thread spins by default. This covers the gap between two
  // rounds of a forward pass, which is shorter than waking a sleeping thread.
  // It is also too short to slow other processes once the work is done.
  static constexpr std::chrono::microseconds kSpinTime{300};

  // The count of `threads` includes the caller of Run(). An idle thread spins
  // for `spin_time` before it sleeps.
  explicit ThreadPool(int threads,
                      std::chrono::microseconds spin_time = kSpinTime);
  ~ThreadPool();

  int threads() const { return static_cast<int>(workers_.size()) + 1; }

  // Runs tasks 0 to `count` - 1. If any throws, rethrows after all have run.
  void Run(int count, Task task);

 private:
  void Serve(int thread);

  // Runs one task. Returns false if there was none left to take.
  bool RunOneTask(int thread);

  void Stop();

  const std::chrono::microseconds spin_time_;
  // Set before `unclaimed_`, and read only by a thread that holds a task.
  const Task* task_ = nullptr;
  int count_ = 0;

  alignas(64) std::atomic<int> unclaimed_ = 0;  // May fall below zero.
  alignas(64) std::atomic<int> unfinished_ = 0;
  // Idle threads wait for this to change. Unlike the two counts above, it never
  // returns to an old value.
  alignas(64) std::atomic<int> round_ = 0;
  std::atomic<int> caller_cpu_ = kUnknownCpu;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::vector<std::thread> workers_;
};

}  // namespace esmark::internal

#endif  // ESMARK_BASE_THREADS_THREAD_POOL_H_
