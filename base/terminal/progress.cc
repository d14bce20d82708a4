#include "base/terminal/progress.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text/format.h"

namespace esmark::internal {
namespace {

constexpr double kSecondsBetweenRemarks = 5;
// Steps differ in duration, so an estimate from the first few is unreliable.
constexpr double kLeastShareToEstimate = 0.05;

}  // namespace

Progress::Progress(std::string_view stage, int steps, bool lines_only)
    : stage_(stage),
      steps_(steps),
      bar_(lines_only ? nullptr : TerminalBar::Open(stage)) {}

void Progress::Step(std::string_view label, int count) {
  label_ = label;
  done_ += std::exchange(running_, count);
  Show(0, "");
}

void Progress::Within(double share, std::string_view remark) {
  if (bar_ != nullptr || clock_.seconds() - shown_at_ >= kSecondsBetweenRemarks)
    Show(share, remark);
}

void Progress::Show(double share_of_step, std::string_view remark) {
  shown_at_ = clock_.seconds();
  const double share =
      (done_ + running_ * std::min(share_of_step, 1.0)) / steps_;
  std::vector<std::string> state;
  if (!remark.empty()) state.emplace_back(remark);
  if (passed_ > 0) state.push_back(absl::StrCat(passed_, " passed"));
  if (failed_ > 0) state.push_back(absl::StrCat(failed_, " FAILED"));
  if (share >= kLeastShareToEstimate)
    state.push_back(RoughDuration(shown_at_ / share - shown_at_) + " left");
  if (bar_ != nullptr) {
    // The label goes last, because the bar truncates text that does not fit.
    state.push_back(label_);
    bar_->Show(share, absl::StrJoin(state, ", "));
    return;
  }
  std::cerr << absl::StrFormat(
      "%s %d/%d %s%s\n", stage_, done_ + 1, steps_, label_,
      state.empty() ? "" : " (" + absl::StrJoin(state, ", ") + ")");
}

}  // namespace esmark::internal
