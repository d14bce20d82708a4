// Which lines of a history are slow now.

#ifndef ESMARK_REPORT_ANALYSIS_SLOWDOWNS_H_
#define ESMARK_REPORT_ANALYSIS_SLOWDOWNS_H_

#include <cstddef>
#include <optional>

#include "report/analysis/history.h"

namespace esmark::report {

struct Slowdown {
  // The last run before it began and the first after, as indices of results.
  size_t before = 0;
  size_t after = 0;
  double ratio = 1;  // Of the present speed to the earlier one.
  // Whether it is a change point. If not, it is too recent to be one.
  bool is_confirmed = false;
};

// Returns how `line`, which is of a speed or a ratio, is slower at its end than
// it once was, by more than `threshold`. That is either a sudden drop in its
// last runs, or change points that later ones have not made up for.
std::optional<Slowdown> PresentSlowdown(const Series& series, const Line& line,
                                        double threshold);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_ANALYSIS_SLOWDOWNS_H_
