#include "report/pages/page.h"

#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "report/pages/page_files.h"
#include "report/text/template.h"

namespace esmark::internal::report {

Json TableView(const Table& table) {
  return {{"header", table.header}, {"rows", table.rows}};
}

Json ChartView(std::string_view kind, std::string_view description,
               const Json& data) {
  return {
      {"kind", kind}, {"description", description}, {"data", DumpJson(data)}};
}

double RoundForChart(double value) {
  if (!std::isnormal(value)) return value;
  const double scale =
      std::pow(10, 4 - std::floor(std::log10(std::abs(value))));
  return std::round(value * scale) / scale;
}

std::string RenderPage(std::string_view name, Json view) {
  const Templates& files = PageFiles();
  std::string page = FillTemplate(files, name, std::move(view));
  // Users' text is escaped, so this can only come from chart.html.
  if (absl::StrContains(page, "<figure ")) {
    absl::StrAppend(&page, "<!-- The licences of the chart library.\n\n",
                    files.at("vega-licenses.txt"), "-->\n");
    for (const char* script :
         {"vega.min.js", "vega-lite.min.js", "charts.js", "page.js"})
      absl::StrAppend(&page, "<script>\n", files.at(script), "\n</script>\n");
  }
  return page + "</body>\n</html>\n";
}

}  // namespace esmark::internal::report
