#ifndef ESMARK_BASE_TERMINAL_METER_H_
#define ESMARK_BASE_TERMINAL_METER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/stopwatch.h"
#include "base/terminal/terminal_bar.h"

namespace esmark::internal {

// Shows the progress of a long job on standard error. It first prints an
// estimate of the total time. It then shows the rate and the time left, as a
// bar on a terminal or as an occasional line in a log.
class Meter {
 public:
  explicit Meter(std::string_view unit, bool quiet = false)
      : unit_(unit), quiet_(quiet) {}

  // Reports that `done` units are complete, and that they are the fraction
  // `share` of the total work. The two need not be proportional, because units
  // may differ in cost. Both count from the meter's construction.
  void Update(int64_t done, double share);

 private:
  const std::string unit_;
  const bool quiet_;
  const Stopwatch stopwatch_;
  bool estimated_ = false;
  double shown_at_ = 0;
  const std::unique_ptr<TerminalBar> bar_ = TerminalBar::Open("");
};

}  // namespace esmark::internal

#endif  // ESMARK_BASE_TERMINAL_METER_H_
