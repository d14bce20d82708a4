// Many results as series over time.

#ifndef ESMARK_REPORT_ANALYSIS_HISTORY_H_
#define ESMARK_REPORT_ANALYSIS_HISTORY_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "report/analysis/change_points.h"
#include "result/result.h"
#include "result/statistics.h"

namespace esmark {

// The runs of one testbed, on one kind of hardware and with one set of
// settings.
struct Line {
  struct Point {
    size_t run = 0;  // An index into the results.
    Estimate estimate;
    bool spoiled = false;
  };

  std::vector<Point> points;
  std::vector<Shift> shifts;  // By index into `points`.
};

struct Series {
  enum class Kind {
    kSpeed,
    kRatio,  // Against a peer in paired rounds. Its lines ignore the hardware.
    kError,  // The largest share of a budget that a theme's cases used.
  };

  Kind kind = Kind::kSpeed;
  std::string unit;
  bool lower_is_better = false;
  std::map<std::string, Line> lines;  // By LineOf().
};

// A line's name, such as "nightly, AMD EPYC [1a2b3c], fp32 on cpu, 2 threads".
std::string LineOf(const Result& result, bool with_hardware = true);

// By name. `results` are oldest first.
std::map<std::string, Series> MakeHistory(absl::Span<const Result> results,
                                          double threshold);

}  // namespace esmark

#endif  // ESMARK_REPORT_ANALYSIS_HISTORY_H_
