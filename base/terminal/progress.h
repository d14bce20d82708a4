#ifndef ESMARK_BASE_TERMINAL_PROGRESS_H_
#define ESMARK_BASE_TERMINAL_PROGRESS_H_

#include <memory>
#include <string>
#include <string_view>

#include "base/stopwatch.h"
#include "base/terminal/terminal_bar.h"

namespace esmark::internal {

// Shows the progress of one stage on standard error, with the failures so far
// and the time left: as a bar on a terminal, and as lines in a log.
class Progress {
 public:
  // Stages that run concurrently cannot share a bar, so they must set
  // `lines_only`.
  Progress(std::string_view stage, int steps, bool lines_only = false);

  // Announces the next `count` steps, which run together.
  void Step(std::string_view label, int count = 1);

  // Reports that the fraction `share` of the current steps is done, with a
  // remark such as "round 2/6". In a log, this prints at most one line every
  // few seconds.
  void Within(double share, std::string_view remark);

  void CountOutcome(bool failed) { ++(failed ? failed_ : passed_); }

 private:
  void Show(double share_of_step, std::string_view remark);

  const std::string stage_;
  const int steps_;
  const Stopwatch clock_;
  const std::unique_ptr<TerminalBar> bar_;
  std::string label_;
  int done_ = 0;
  int running_ = 0;
  int passed_ = 0;
  int failed_ = 0;
  double shown_at_ = 0;
};

}  // namespace esmark::internal

#endif  // ESMARK_BASE_TERMINAL_PROGRESS_H_
