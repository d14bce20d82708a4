#ifndef ESMARK_REPORT_PAGES_PAGE_H_
#define ESMARK_REPORT_PAGES_PAGE_H_

#include <string>
#include <string_view>

#include "base/text/json.h"

namespace esmark {

// Fills the template `name` with `view`.
std::string RenderPage(std::string_view name, Json view);

}  // namespace esmark

#endif  // ESMARK_REPORT_PAGES_PAGE_H_
