// What makes two runs alike, as fields by name.

#ifndef ESMARK_REPORT_ANALYSIS_COMPARABILITY_H_
#define ESMARK_REPORT_ANALYSIS_COMPARABILITY_H_

#include <string>
#include <string_view>
#include <vector>

#include "result/result.h"

namespace esmark::report {

// A field that a result does not record is absent.
Labels HardwareOf(const Result& result);
// What changes the meaning of a figure or a case.
Labels SetupOf(const Result& result);
// What is expected to change: drivers, libraries and builds.
Labels SoftwareOf(const Result& result);

// Such as "threads: 2, then 4", for each field that differs. With
// `only_shared`, a field that either lacks does not.
std::vector<std::string> Differences(const Labels& base, const Labels& fresh,
                                     bool only_shared,
                                     std::string_view between = ", then ");

}  // namespace esmark::report

#endif  // ESMARK_REPORT_ANALYSIS_COMPARABILITY_H_
