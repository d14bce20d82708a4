#include "base/terminal/terminal_bar.h"

#include <unistd.h>

#include <cstddef>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "indicators/progress_bar.hpp"

namespace esmark::internal {
namespace {

namespace option = ::indicators::option;

constexpr int kSteps = 1000;
constexpr size_t kMaxRemarkBytes = 42;  // Keeps the line within 80 columns.
constexpr std::string_view kEraseLine = "\r\x1b[K";

}  // namespace

std::unique_ptr<TerminalBar> TerminalBar::Open(std::string_view title) {
  if (isatty(STDERR_FILENO) == 0) return nullptr;
  return absl::WrapUnique(new TerminalBar(title));
}

TerminalBar::TerminalBar(std::string_view title)
    : bar_(std::make_unique<indicators::ProgressBar>(
          option::PrefixText(absl::StrCat(title, " ")), option::BarWidth(20),
          option::MaxProgress(kSteps), option::Stream(std::cerr))) {}

TerminalBar::~TerminalBar() { std::cerr << kEraseLine; }

void TerminalBar::Show(double share, std::string_view remark) {
  bar_->set_option(
      option::PostfixText(std::string(remark.substr(0, kMaxRemarkBytes))));
  bar_->set_progress(static_cast<size_t>(kSteps * share));
}

}  // namespace esmark::internal
