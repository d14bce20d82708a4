#ifndef ESMARK_REPORT_EXPORTS_FIGURES_H_
#define ESMARK_REPORT_EXPORTS_FIGURES_H_

#include <string>
#include <vector>

#include "result/result.h"
#include "result/statistics.h"

namespace esmark::internal::report {

// A benchmark's result, under the name that it has in every export.
struct Figure {
  std::string name;  // The series, and the subject unless it is the first.
  const BenchmarkRecord* record;
  Estimate estimate;
};

// Returns the figures of `result` that are above zero. They point into it.
std::vector<Figure> FiguresOf(const Result& result);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_EXPORTS_FIGURES_H_
