// Turns many results into time series.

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

namespace esmark::internal::report {

// One line of a chart: the runs of one subject on one testbed, with one kind of
// hardware and one set of settings.
struct Line {
  struct Point {
    size_t run = 0;  // An index into the results.
    Estimate estimate;
    bool disturbed = false;
  };

  std::vector<Point> points;
  std::vector<Shift> shifts;  // Their indices refer to `points`.
};

struct Series {
  enum class Kind {
    kSpeed,
    // Speed relative to a peer in paired rounds. Its lines are not split by
    // hardware.
    kRatio,
    // The largest share of a budget used by the cases of one theme, which is
    // the first part of a case's id.
    kError,
  };

  Kind kind = Kind::kSpeed;
  std::string unit;
  bool lower_is_better = false;
  std::map<std::string, Line> lines;  // Keyed by LineOf().
};

// Returns the parts of a line's name, such as "esmark", "fp32 on cpu",
// "2 threads", "nightly" and "AMD EPYC [1a2b3c]". The subject's name is first.
std::vector<std::string> PartsOfLine(const Result& result,
                                     bool with_hardware = true);

// Returns those parts, joined by commas.
std::string LineOf(const Result& result, bool with_hardware = true);

// Returns each series by its name. `results` must be oldest first. `threshold`
// is the smallest change of speed that counts as a change point.
std::map<std::string, Series> MakeHistory(absl::Span<const Result> results,
                                          double threshold);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_HISTORY_H_
