#include "report/text/load.h"

#include "absl/strings/str_cat.h"
#include "report/text/phrases.h"

namespace esmark {

Table LoadTable(const BenchmarkRecord& record) {
  Table table = {{"Load", "Median latency",
                  absl::StrCat("p", FormatCounter(record, "tail_percentile", 1,
                                                  " at most")),
                  "Within the bound"}};
  for (const LoadPoint& point : record.load_curve) {
    table.rows.push_back({FormatValue(point.rate, record.unit),
                          FormatValue(point.median_seconds, "s"),
                          FormatValue(point.tail_seconds, "s"),
                          point.within_bound ? "yes" : "no"});
  }
  return table;
}

}  // namespace esmark
