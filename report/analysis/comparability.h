// Extracts, as named fields, the properties that decide whether two runs are
// comparable.

#ifndef ESMARK_REPORT_ANALYSIS_COMPARABILITY_H_
#define ESMARK_REPORT_ANALYSIS_COMPARABILITY_H_

#include <string>
#include <string_view>
#include <vector>

#include "result/result.h"

namespace esmark::internal::report {

// Returns the hardware's fields. One that `result` does not record is absent.
Labels HardwareOf(const Result& result);
// Returns the settings that change the meaning of a figure or a case.
Labels SetupOf(const Result& result);
// Returns the fields that are expected to change between runs: drivers,
// libraries and builds.
Labels SoftwareOf(const Result& result);

// Returns text such as "threads: 2, then 4" for each field that differs. With
// `only_shared`, a field that either side lacks is ignored.
std::vector<std::string> Differences(const Labels& base, const Labels& fresh,
                                     bool only_shared,
                                     std::string_view between = ", then ");

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_COMPARABILITY_H_
