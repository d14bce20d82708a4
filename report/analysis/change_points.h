// Finds change points: places where a series of runs stepped up or down and
// stayed at the new level.

#ifndef ESMARK_REPORT_ANALYSIS_CHANGE_POINTS_H_
#define ESMARK_REPORT_ANALYSIS_CHANGE_POINTS_H_

#include <cstddef>
#include <vector>

#include "absl/types/span.h"
#include "report/analysis/change.h"

namespace esmark::internal::report {

struct Shift {
  size_t first = 0;  // The first run at the new level.
  double ratio = 1;  // The new speed divided by the old.
};

// Returns the change points of `levels`, the logarithms of the runs' speeds in
// order. A new level must last for three runs. `rule.comparisons` is the number
// of series that are searched.
std::vector<Shift> FindShifts(absl::Span<const double> levels,
                              const ChangeRule& rule);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_CHANGE_POINTS_H_
