// The cases of a report, grouped by theme.

#ifndef ESMARK_REPORT_PAGES_CASE_TABLES_H_
#define ESMARK_REPORT_PAGES_CASE_TABLES_H_

#include <string>
#include <string_view>

#include "base/text/json.h"
#include "result/result.h"

namespace esmark::internal::report {

// Says in words what the cases of `theme` check. An unknown theme is its own
// title.
std::string TitleOfTheme(std::string_view theme);

// Such as "31% of its limit" or "222 times its limit". Returns nothing for a
// case that has no check.
std::string DescribeShareOfLimit(const CaseRecord& record);

// Returns the view for cases.html. A case's theme is the first part of its id.
Json CasesView(const Result& result);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_PAGES_CASE_TABLES_H_
