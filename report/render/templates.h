#ifndef ESMARK_REPORT_RENDER_TEMPLATES_H_
#define ESMARK_REPORT_RENDER_TEMPLATES_H_

#include <string>
#include <string_view>

#include "base/text/json.h"

namespace esmark {

// Fills one of the templates in this folder. Every value is escaped, so nothing
// that a user or a subject wrote can become markup.
std::string RenderTemplate(std::string_view name, Json view);

}  // namespace esmark

#endif  // ESMARK_REPORT_RENDER_TEMPLATES_H_
