#ifndef ESMARK_REPORT_PAGES_REPORT_H_
#define ESMARK_REPORT_PAGES_REPORT_H_

#include <string>

#include "result/result.h"

namespace esmark::internal::report {

// One page that needs no network and no script.
std::string RenderHtml(const Result& result);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_PAGES_REPORT_H_
