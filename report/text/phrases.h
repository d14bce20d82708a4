// Formats figures and short phrases, so that all output formats word them
// alike.

#ifndef ESMARK_REPORT_TEXT_PHRASES_H_
#define ESMARK_REPORT_TEXT_PHRASES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::internal::report {

// Returns three significant digits and the unit, such as "8.12 k tokens/s" or
// "41.3 ms".
std::string FormatValue(double value, std::string_view unit);

// Returns the qualifier that must follow a verdict, such as " with random
// weights". It is usually empty.
std::string DescribeConditions(const Settings& settings);

// Returns text such as "PASS" or "PASS with random weights".
std::string DescribeVerdict(const Result& result);

// Returns text such as "only batch/* and latency/*, without */50", or an empty
// string if nothing was left out.
std::string DescribeSelection(const Settings& settings);

// Returns text such as "43 passed, 1 failed, 2 waived".
std::string CountCases(absl::Span<const CaseRecord> cases);

// Returns text such as "esmark 1a2b3c4 (fast, avx2), fp32 on cpu, 2 threads".
std::string DescribeSubject(const Result& result);

// Returns text such as "matmul 790 T op/s in bf16; memory 3.01 T bytes/s; from
// the host 55.1 G bytes/s".
std::string DescribeCeiling(const DeviceCeiling& ceiling);

// Returns text such as "cuda:0, NVIDIA H100: up to 1980 of 1980 MHz, 690 of 700
// W, ...".
std::string DescribeGpu(const GpuRecord& gpu);

// Returns what a run's energy figures cover, or why it has none. Returns an
// empty string if the run did not try to measure energy.
std::string DescribeEnergy(const Result& result);

// Returns the check that is closest to its limit, or null if there is none.
const Check* TightestCheck(const CaseRecord& record);

// Returns the share of its limit that TightestCheck() used, or 0 if there is no
// check.
double ShareOfLimit(const CaseRecord& record);

// Returns the accuracy case that used the largest share of its limit, or null
// if every share is zero.
const CaseRecord* ClosestToLimit(const Result& result);

// Returns text such as "rms: 1.5e-06, limit 1.8e-05".
std::string DescribeCheck(const Check& check);

// Returns the counter `name`, or NaN if `record` lacks it.
double CounterOf(const BenchmarkRecord& record, const std::string& name);

// Returns the name of the subject that has `label`, with its precision if the
// run had several.
std::string NameWithPrecision(const Result& result, const std::string& label);

// Returns a case's id, with its subject if the run had several.
std::string IdWithSubject(const Result& result, const CaseRecord& record);

// Returns a counter times `scale`, without decimals and followed by `unit`.
// Returns an empty string if the record lacks the counter.
std::string FormatCounter(const BenchmarkRecord& record,
                          const std::string& name, double scale,
                          std::string_view unit);

// Returns text such as "mine.fasta: 20000 proteins, 7400000 residues", or an
// empty string if there is no file.
std::string DescribeProteinFile(const ProteinFileRecord& file);

// Returns short phrases with further details of a figure, such as its
// percentiles.
std::vector<std::string> DetailsOf(const BenchmarkRecord& record);

// For a peer's record, returns its speed over that of the first subject, such
// as "0.66x (0.63 to 0.68)". So a faster subject has a larger number. For any
// other record it returns nothing.
std::string DescribeRelativeSpeed(const Result& result,
                                  const BenchmarkRecord& record);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_TEXT_PHRASES_H_
