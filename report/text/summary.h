#ifndef ESMARK_REPORT_TEXT_SUMMARY_H_
#define ESMARK_REPORT_TEXT_SUMMARY_H_

#include <string>

#include "result/result.h"

namespace esmark::internal::report {

// Returns the verdict and its reasons, for a terminal. The summary of `qualify`
// fits on one screen, however much went wrong.
std::string RenderSummary(const Result& result);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_TEXT_SUMMARY_H_
