#include "report/exports/figures.h"

#include <vector>

#include "absl/strings/str_cat.h"

namespace esmark::internal::report {

std::vector<Figure> FiguresOf(const Result& result) {
  std::vector<Figure> figures;
  for (const BenchmarkRecord& record : result.benchmarks) {
    const Estimate estimate = EstimateMedian(Values(record));
    if (!(estimate.low > 0)) continue;
    figures.push_back(
        {absl::StrCat(record.Series(), result.settings.gate ? " in a gate" : "",
                      IsFirstSubject(result, record.subject)
                          ? ""
                          : " by " + record.subject),
         &record, estimate});
  }
  return figures;
}

}  // namespace esmark::internal::report
