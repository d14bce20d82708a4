#ifndef ESMARK_BASE_TERMINAL_METER_H_
#define ESMARK_BASE_TERMINAL_METER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/stopwatch.h"
#include "base/terminal/terminal_bar.h"

namespace esmark {

// Shows how far a long job has come, on standard error. It first says how long
// the job will take. Then it shows the rate and the time left: as a bar on a
// terminal, and now and then as a line in a log.
class Meter {
 public:
  explicit Meter(std::string_view unit, bool quiet = false)
      : unit_(unit), quiet_(quiet) {}

  // `done` units make `share` of the work, which need not be in proportion.
  // Both count from the meter's construction.
  void Update(int64_t done, double share);

 private:
  const std::string unit_;
  const bool quiet_;
  const Stopwatch stopwatch_;
  bool estimated_ = false;
  double shown_at_ = 0;
  const std::unique_ptr<TerminalBar> bar_ = TerminalBar::Open("");
};

}  // namespace esmark

#endif  // ESMARK_BASE_TERMINAL_METER_H_
