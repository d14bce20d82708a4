#include "base/terminal/progress.h"

#include <iostream>
#include <string_view>

#include "absl/strings/str_format.h"

namespace esmark {

Progress::Progress(std::string_view stage, int steps, bool lines_only)
    : stage_(stage),
      steps_(steps),
      bar_(lines_only ? nullptr : TerminalBar::Open(stage)) {}

void Progress::Step(std::string_view label) {
  if (bar_ == nullptr) {
    std::cerr << absl::StrFormat("%s %d/%d %s\n", stage_, ++done_, steps_,
                                 label);
  } else {
    bar_->Show(static_cast<double>(done_++) / steps_, label);
  }
}

}  // namespace esmark
