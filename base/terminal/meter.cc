#include "base/terminal/meter.h"

#include <cstdint>
#include <iostream>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/text/format.h"

namespace esmark::internal {
namespace {

constexpr double kSecondsToEstimate = 0.5;  // The first batch is not typical.
constexpr double kLongJobSeconds = 10;
constexpr double kSecondsBetweenLines = 30;
constexpr double kSecondsBetweenBars = 0.1;

}  // namespace

void Meter::Update(int64_t done, double share) {
  const double seconds = stopwatch_.seconds();
  if (quiet_ || seconds < kSecondsToEstimate || share <= 0 || share >= 1)
    return;
  if (!std::exchange(estimated_, true)) {
    if (seconds / share >= kLongJobSeconds)
      std::cerr << "Estimated time: " << RoughDuration(seconds / share) << "\n";
  }
  if (seconds - shown_at_ <
      (bar_ != nullptr ? kSecondsBetweenBars : kSecondsBetweenLines))
    return;
  shown_at_ = seconds;
  const double rate = static_cast<double>(done) / seconds;
  const std::string text = absl::StrFormat(
      "%d%%, %.*f %s/s, %s left", static_cast<int>(100 * share),
      rate < 10 ? 2 : 0, rate, unit_, RoughDuration(seconds / share - seconds));
  if (bar_ == nullptr) {
    std::cerr << text << "\n";
  } else {
    bar_->Show(share, text);
  }
}

}  // namespace esmark::internal
