#include "report/text/template.h"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/printable.h"
#include "inja/inja.hpp"

namespace esmark::internal::report {

std::string FillTemplate(const Templates& templates, std::string_view name,
                         Json view) {
  for (std::vector<Json*> pending = {&view}; !pending.empty();) {
    Json& value = *pending.back();
    pending.pop_back();
    if (value.is_string()) value = Printable(value.get<std::string>());
    if (!value.is_structured()) continue;
    for (Json& member : value) pending.push_back(&member);
  }
  inja::Environment environment;
  environment.set_html_autoescape(true);
  // Leave trim_blocks and lstrip_blocks off: inja applies them in the middle of
  // a line too, where a space may separate two numbers or two words.
  environment.set_search_included_templates_in_files(false);
  environment.set_include_callback(
      [&](const std::filesystem::path&, const std::string& included) {
        return environment.parse(templates.at(included));
      });
  return environment.render(templates.at(name), view);
}

}  // namespace esmark::internal::report
