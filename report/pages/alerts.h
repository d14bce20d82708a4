// What the dashboard opens with: the things that need attention now.

#ifndef ESMARK_REPORT_PAGES_ALERTS_H_
#define ESMARK_REPORT_PAGES_ALERTS_H_

#include <string>

#include "absl/types/span.h"
#include "base/text/json.h"
#include "report/pages/named_history.h"

namespace esmark::internal::report {

// Returns a list with the errors before the warnings. Each has a "severity",
// "what" is wrong, and "details". `unreadable` names results that are left out.
Json AlertsView(const NamedHistory& history,
                absl::Span<const std::string> unreadable, double threshold);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_PAGES_ALERTS_H_
