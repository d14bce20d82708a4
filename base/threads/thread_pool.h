#ifndef ESMARK_BASE_THREADS_THREAD_POOL_H_
#define ESMARK_BASE_THREADS_THREAD_POOL_H_

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/threads/current_cpu.h"

namespace esmark {

// Threads that take numbered tasks in order as they become free. A round ends
// when its tasks are done, not when every thread has reported, so a thread that
// has no core at the moment delays nobody.
//
// A worker that is preempted in the middle of a task does delay the round. So
// workers give way to other threads between two tasks, before the scheduler
// would make them, and they keep off the CPU of the thread that calls Run().
class ThreadPool {
 public:
  // `thread` is below threads(), and no two tasks run under one at once.
  using Task = absl::FunctionRef<void(int task, int thread)>;

  // Bridges the gap between two rounds of a forward pass, which is shorter than
  // waking a sleeper, and is too short to hurt a neighbour afterwards.
  static constexpr std::chrono::microseconds kSpinTime{300};

  // The caller of Run() is one of the `threads`. An idle one spins for
  // `spin_time` before it sleeps.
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
  // What idle threads watch. Unlike the counts, it never returns to an old
  // value.
  alignas(64) std::atomic<int> round_ = 0;
  std::atomic<int> caller_cpu_ = kUnknownCpu;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::vector<std::thread> workers_;
};

}  // namespace esmark

#endif  // ESMARK_BASE_THREADS_THREAD_POOL_H_
