// One result, for the hosted services that track benchmarks over time.

#ifndef ESMARK_REPORT_EXPORTS_TRACKERS_H_
#define ESMARK_REPORT_EXPORTS_TRACKERS_H_

#include <string>

#include "result/result.h"

namespace esmark::report {

// Writes the Bencher Metric Format, in `version` 0 or 1. A Bencher project
// accepts only one of them. Both have the same names and values.
std::string RenderBencher(const Result& result, int version);

// Writes the format customBiggerIsBetter of github-action-benchmark. A file has
// one direction, so times become rates.
std::string RenderGithub(const Result& result);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_EXPORTS_TRACKERS_H_
