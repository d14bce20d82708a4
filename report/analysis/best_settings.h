#ifndef ESMARK_REPORT_ANALYSIS_BEST_SETTINGS_H_
#define ESMARK_REPORT_ANALYSIS_BEST_SETTINGS_H_

#include <string>
#include <vector>

#include "result/result.h"

namespace esmark::report {

// Returns the flags of the first subject's fastest point, for each sweep that
// timed two settings or more. Of points within 2% of the fastest, the first is
// taken, which uses the least.
std::vector<std::string> BestSettings(const Result& result);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_ANALYSIS_BEST_SETTINGS_H_
