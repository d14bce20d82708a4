#ifndef ESMARK_REPORT_ANALYSIS_BEST_SETTINGS_H_
#define ESMARK_REPORT_ANALYSIS_BEST_SETTINGS_H_

#include <string>
#include <vector>

#include "result/result.h"

namespace esmark::internal::report {

// Returns the command-line flags of the first subject's fastest point, for each
// sweep that timed two or more settings. Among points within 2% of the fastest
// it takes the first, which uses the fewest resources.
std::vector<std::string> BestSettings(const Result& result);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_BEST_SETTINGS_H_
