#ifndef ESMARK_REPORT_TEXT_COMPARISON_H_
#define ESMARK_REPORT_TEXT_COMPARISON_H_

#include <string>

#include "report/analysis/comparison.h"

namespace esmark::report {

std::string RenderComparison(const Comparison& comparison);

// For a pull request.
std::string RenderComparisonMarkdown(const Comparison& comparison);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_TEXT_COMPARISON_H_
