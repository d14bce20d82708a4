// Formats a subject's quality relative to fp32, for all output formats.

#ifndef ESMARK_REPORT_TEXT_QUALITY_H_
#define ESMARK_REPORT_TEXT_QUALITY_H_

#include <string>

#include "report/text/table.h"
#include "result/result.h"

namespace esmark::internal::report {

// Returns the percentage of fp32's quality that is kept. It is rounded down to
// two decimals, so that it cannot claim a tier that was missed.
double PercentKept(const QualityRecord& quality);

// Returns text such as "It keeps 99.40% of fp32's quality on esm2-8m, which
// meets the 99% tier".
std::string DescribeShareKept(const Result& result,
                              const QualityRecord& quality);

// Returns text such as "3 of 100 predictions changed from fp32's. The largest
// change of a probability is 0.021".
std::string DescribePredictions(const Result& result,
                                const PredictionRecord& record);

// Returns text such as "embeddings up to 12% off" for a record of `bench
// --open`, and otherwise an empty string.
std::string DescribeEmbeddingError(const BenchmarkRecord& record);

// Returns the subject's figures beside fp32's, with a row for each measure.
Table QualityTable(const QualityRecord& quality);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_TEXT_QUALITY_H_
