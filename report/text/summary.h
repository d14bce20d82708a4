#ifndef ESMARK_REPORT_TEXT_SUMMARY_H_
#define ESMARK_REPORT_TEXT_SUMMARY_H_

#include <string>

#include "result/result.h"

namespace esmark::report {

// The verdict and its reasons, for a terminal. That of `qualify` fits one
// screen however much went wrong.
std::string RenderSummary(const Result& result);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_TEXT_SUMMARY_H_
