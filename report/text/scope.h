// What a verdict covers and what it leaves out. Every format states this, so
// that a pass of three cases cannot be taken for a qualification.

#ifndef ESMARK_REPORT_TEXT_SCOPE_H_
#define ESMARK_REPORT_TEXT_SCOPE_H_

#include <string>
#include <string_view>
#include <vector>

#include "result/result.h"

namespace esmark::internal::report {

// A verdict in which passes are distinguished by how much they prove.
enum class Outcome {
  kPass,
  kPartialPass,  // A filter left cases out, or a failure was waived.
  kMeasured,     // A benchmark's answers were right. Its speed was not judged.
  kIncomplete,
  kFail,
};

Outcome OutcomeOf(const Result& result);

// Returns text such as "partial pass".
std::string_view Name(Outcome outcome);

// Returns the first words of a report, such as "PARTIAL PASS with random
// weights".
std::string Headline(const Result& result);

// Returns text such as "conform esm2-8m, level quick, only parity/*".
std::string DescribeScope(const Result& result);

// Returns a sentence for each thing that the verdict or the figures do not
// show: cases that were left out, skipped or waived, faults that the precision
// hides, and figures that the machine disturbed.
std::vector<std::string> Caveats(const Result& result);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_TEXT_SCOPE_H_
