#include "base/thread_pool.h"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"

namespace esmark {
namespace {

// Bridges the gap between two rounds of a forward pass, which is shorter than
// waking a sleeper, and is too short to hurt a neighbour afterwards.
constexpr std::chrono::microseconds kSpinTime(300);

// Returns the value of `word` once it is no longer `old`.
int AwaitChange(const std::atomic<int>& word, int old) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (word == old && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
  }
  word.wait(old);
  return word;
}

}  // namespace

ThreadPool::ThreadPool(int threads) {
  absl::Cleanup stop_if_one_fails_to_start = [this] { Stop(); };
  for (int thread = 1; thread < threads; ++thread) {
    workers_.emplace_back([this, thread] {
      for (int seen = AwaitChange(round_, 0); !stopping_;
           seen = AwaitChange(round_, seen))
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
    left = AwaitChange(unfinished_, left);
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
