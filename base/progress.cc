#include "base/progress.h"

#include <unistd.h>

#include <iostream>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/str_format.h"
#include "indicators/progress_bar.hpp"

namespace esmark {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

}  // namespace

Progress::Progress(std::string_view stage, int steps, bool lines_only)
    : stage_(stage), steps_(steps) {
  if (lines_only || isatty(STDERR_FILENO) == 0) return;
  namespace option = indicators::option;
  bar_ = std::make_unique<indicators::ProgressBar>(
      option::PrefixText(stage_ + " "), option::BarWidth(20),
      option::MaxProgress(steps), option::Stream(std::cerr));
}

Progress::~Progress() {
  if (bar_ != nullptr) std::cerr << kEraseLine;
}

void Progress::Step(std::string_view label) {
  if (bar_ == nullptr) {
    std::cerr << absl::StrFormat("%s %d/%d %s\n", stage_, ++done_, steps_,
                                 label);
    return;
  }
  // Cut so that the line cannot wrap at 80 columns.
  bar_->set_option(
      indicators::option::PostfixText(std::string(label.substr(0, 42))));
  bar_->set_progress(done_++);
}

}  // namespace esmark
