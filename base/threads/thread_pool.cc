#include "base/threads/thread_pool.h"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"

namespace esmark {
namespace {

// Returns the value of `word` once it is no longer `old`.
int AwaitChange(const std::atomic<int>& word, int old,
                std::chrono::microseconds spin_time) {
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  while (word == old && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
  }
  word.wait(old);
  return word;
}

}  // namespace

ThreadPool::ThreadPool(int threads, std::chrono::microseconds spin_time)
    : spin_time_(spin_time) {
  absl::Cleanup stop_if_one_fails_to_start = [this] { Stop(); };
  for (int thread = 1; thread < threads; ++thread) {
    workers_.emplace_back([this, thread] {
      for (int seen = AwaitChange(round_, 0, spin_time_); !stopping_;
           seen = AwaitChange(round_, seen, spin_time_))
        Work(thread);
    });
  }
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
  task_ = &task;
  count_ = count;
  unfinished_ = count;
  unclaimed_ = count;
  ++round_;
  round_.notify_all();
  Work(0);
  for (int left = unfinished_; left != 0;)
    left = AwaitChange(unfinished_, left, spin_time_);
  if (failed_.exchange(false)) std::rethrow_exception(failure_);
}

void ThreadPool::Work(int thread) {
  // A decrement never has to be tried again, however many threads want a task.
  for (int left = unclaimed_--; left > 0; left = unclaimed_--) {
    try {
      (*task_)(count_ - left, thread);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    if (--unfinished_ == 0) unfinished_.notify_one();
  }
}

}  // namespace esmark
