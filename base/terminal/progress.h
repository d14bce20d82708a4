#ifndef ESMARK_BASE_TERMINAL_PROGRESS_H_
#define ESMARK_BASE_TERMINAL_PROGRESS_H_

#include <memory>
#include <string>
#include <string_view>

#include "base/terminal/terminal_bar.h"

namespace esmark {

// Shows the progress of one stage on standard error: as a bar on a terminal,
// and as a line for each step in a log.
class Progress {
 public:
  // Stages that run at once cannot share a bar, and ask for `lines_only`.
  Progress(std::string_view stage, int steps, bool lines_only = false);

  // Announces the next step.
  void Step(std::string_view label);

 private:
  const std::string stage_;
  const int steps_;
  int done_ = 0;
  std::unique_ptr<TerminalBar> bar_;
};

}  // namespace esmark

#endif  // ESMARK_BASE_TERMINAL_PROGRESS_H_
