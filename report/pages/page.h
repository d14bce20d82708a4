// What all pages share.
//
// A page is an inja template in templates/, filled with a *view*: JSON that
// holds its texts, tables and charts. The texts and tables are plain HTML, so
// they can be read where scripts are blocked. A chart is only data, kept in an
// attribute of a <figure>. In the browser, templates/charts.js turns that data
// into a Vega-Lite specification, and templates/page.js draws it.

#ifndef ESMARK_REPORT_PAGES_PAGE_H_
#define ESMARK_REPORT_PAGES_PAGE_H_

#include <string>
#include <string_view>

#include "base/text/json.h"
#include "report/text/table.h"

namespace esmark::internal::report {

// Returns the view for table.html.
Json TableView(const Table& table);

// Returns the view for chart.html. `kind` names a function of charts.js, which
// says what `data` must hold. `description` is for screen readers.
Json ChartView(std::string_view kind, std::string_view description,
               const Json& data);

// Drops the digits of `value` that no chart could show, to keep pages small.
double RoundForChart(double value);

// Fills the template `name` with `view`, which must have a "title". The chart
// library is embedded only if the page has a chart.
std::string RenderPage(std::string_view name, Json view);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_PAGES_PAGE_H_
