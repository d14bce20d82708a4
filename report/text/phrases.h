// How figures are written, in every format.

#ifndef ESMARK_REPORT_TEXT_PHRASES_H_
#define ESMARK_REPORT_TEXT_PHRASES_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::report {

// Three significant digits and the unit, such as "8.12 k tokens/s" or "41.3
// ms".
std::string FormatValue(double value, std::string_view unit);

// What must follow a verdict, such as " with random weights". Usually nothing.
std::string DescribeConditions(const Settings& settings);

// Such as "PASS", or "PASS with random weights".
std::string DescribeVerdict(const Result& result);

// Such as "only batch/* and latency/*, without */50". Empty if nothing was left
// out.
std::string DescribeSelection(const Settings& settings);

// Such as "43 passed, 1 failed, 2 waived".
std::string CountCases(absl::Span<const CaseRecord> cases);

// Such as "esmark 1a2b3c4 (fast, avx2), fp32 on cpu, 2 threads".
std::string DescribeSubject(const Result& result);

// Such as "matmul 790 T op/s in bf16; memory 3.01 T bytes/s; from the host 55.1
// G bytes/s".
std::string DescribeCeiling(const DeviceCeiling& ceiling);

// Such as "cuda:0, NVIDIA H100: up to 1980 of 1980 MHz, 690 of 700 W, ...".
std::string DescribeGpu(const GpuRecord& gpu);

// What a run's figures of energy cover, or why it has none. Empty if it did not
// look.
std::string DescribeEnergy(const Result& result);

// Returns the check that used most of its limit, or null if there is none.
const Check* TightestCheck(const CaseRecord& record);

// Returns the share of its limit that this check used, or 0 if there is none.
double ShareOfLimit(const CaseRecord& record);

// Returns the case of accuracy that used most of its limit, or null if none
// used any.
const CaseRecord* ClosestToLimit(const Result& result);

// Such as "rms: 1.5e-06, limit 1.8e-05".
std::string DescribeCheck(const Check& check);

// Returns NaN if `record` lacks the counter.
double CounterOf(const BenchmarkRecord& record, const std::string& name);

// Returns the name of the subject that has `label`, with its precision if the
// run had several.
std::string NameWithPrecision(const Result& result, const std::string& label);

// Returns a case's id, with its subject if the run had several.
std::string IdWithSubject(const Result& result, const CaseRecord& record);

// A counter times `scale`, without decimals. Empty if the record lacks it.
std::string FormatCounter(const BenchmarkRecord& record,
                          const std::string& name, double scale,
                          std::string_view unit);

// Such as "mine.fasta: 20000 proteins, 7400000 residues". Empty for no file.
std::string DescribeProteinFile(const ProteinFileRecord& file);

// What more there is to say of a figure, such as its percentiles. Each is a
// short phrase.
std::vector<std::string> DetailsOf(const BenchmarkRecord& record);

// For a peer's record, returns its speed over that of the first subject, such
// as "0.66x (0.63 to 0.68)". So a faster subject has a larger number. For any
// other record it returns nothing.
std::string DescribeRelativeSpeed(const Result& result,
                                  const BenchmarkRecord& record);

// Such as "a, b, c and 12 more".
std::string FirstFew(const std::vector<std::string>& names);

// Such as "1 case" or "3 cases".
std::string Counted(size_t count, std::string_view noun);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_TEXT_PHRASES_H_
