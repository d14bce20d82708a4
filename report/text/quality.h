// How a subject's quality is written, in every format.

#ifndef ESMARK_REPORT_TEXT_QUALITY_H_
#define ESMARK_REPORT_TEXT_QUALITY_H_

#include <string>

#include "report/text/table.h"
#include "result/result.h"

namespace esmark::report {

// Rounded down to two decimals, so that it cannot claim a tier that was missed.
double PercentKept(const QualityRecord& quality);

// Such as "It keeps 99.40% of fp32's quality on esm2-8m, which meets the 99%
// tier".
std::string DescribeShareKept(const Result& result,
                              const QualityRecord& quality);

// Such as "3 of 100 predictions changed from fp32's. No probability moved by
// more than 0.021".
std::string DescribePredictions(const Result& result,
                                const PredictionRecord& record);

// Such as "embeddings up to 12% off", for an open benchmark. Otherwise empty.
std::string DescribeEmbeddingError(const BenchmarkRecord& record);

// The figures beside fp32's, with a row for each measure.
Table QualityTable(const QualityRecord& quality);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_TEXT_QUALITY_H_
