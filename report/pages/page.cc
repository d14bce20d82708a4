#include "report/pages/page.h"

#include <string>
#include <string_view>
#include <utility>

#include "report/pages/page_files.h"
#include "report/text/template.h"

namespace esmark {

std::string RenderPage(std::string_view name, Json view) {
  return FillTemplate(PageFiles(), name, std::move(view));
}

}  // namespace esmark
