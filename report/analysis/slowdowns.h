// Finds the lines of a history that are slower now than they were.

#ifndef ESMARK_REPORT_ANALYSIS_SLOWDOWNS_H_
#define ESMARK_REPORT_ANALYSIS_SLOWDOWNS_H_

#include <cstddef>
#include <vector>

#include "report/analysis/history.h"

namespace esmark::internal::report {

struct Slowdown {
  enum class Kind {
    kStep,     // Change points that later ones have not reversed.
    kGradual,  // A loss that no change point accounts for.
    kSudden,   // A drop in the last runs, too recent to be a change point.
  };

  Kind kind = Kind::kStep;
  // The cause lies between these two runs. They are indices of results.
  size_t before = 0;
  size_t after = 0;
  double ratio = 1;  // The present speed divided by the earlier one.
};

// Returns the slowdowns larger than `threshold` that persist at the end of
// `line`: at most one lasting slowdown (a step or gradual), and one sudden one.
// `series` must hold speeds or ratios. Runs before `first_run` are ignored.
std::vector<Slowdown> PresentSlowdowns(const Series& series, const Line& line,
                                       size_t first_run, double threshold);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_SLOWDOWNS_H_
