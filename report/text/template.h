#ifndef ESMARK_REPORT_TEXT_TEMPLATE_H_
#define ESMARK_REPORT_TEXT_TEMPLATE_H_

#include <map>
#include <string>
#include <string_view>

#include "base/text/json.h"

namespace esmark::internal::report {

// The texts of templates, by file name.
using Templates = std::map<std::string_view, std::string_view>;

// Fills the inja template `name` with `view`. It may include the other
// `templates`. Every value is escaped for HTML and XML, so nothing that a user
// or a subject wrote can become markup.
std::string FillTemplate(const Templates& templates, std::string_view name,
                         Json view);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_TEXT_TEMPLATE_H_
