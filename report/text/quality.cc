#include "report/text/quality.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace esmark::internal::report {

double PercentKept(const QualityRecord& quality) {
  // The 0.01 allows only for fp32's own rounding noise.
  return std::max(0.0, std::floor(10000 * quality.ShareKept() + 0.01) / 100);
}

std::string DescribeShareKept(const Result& result,
                              const QualityRecord& quality) {
  const double percent = PercentKept(quality);
  const char* tier = percent >= 99.9 ? "meets the 99.9% tier"
                     : percent >= 99 ? "meets the 99% tier"
                                     : "is below the 99% tier";
  return absl::StrFormat("%s keeps %.2f%% of fp32's quality on %s, which %s",
                         result.subjects.size() > 1 ? quality.subject : "It",
                         percent, quality.model, tier);
}

std::string DescribePredictions(const Result& result,
                                const PredictionRecord& record) {
  const std::string whose =
      result.subjects.size() > 1 ? record.subject + ": " : "";
  const auto model =
      std::ranges::find(result.models, record.model, &ModelRecord::name);
  if (model != result.models.end() && model->problem_type == "regression") {
    return absl::StrFormat(
        "%sOf %d predicted values, the furthest from fp32's is off by %.2g",
        whose, record.predictions, record.largest_change);
  }
  return absl::StrFormat(
      "%s%d of %d predictions changed from fp32's. The largest change of a "
      "probability is %.2g",
      whose, record.changed, record.predictions, record.largest_change);
}

std::string DescribeEmbeddingError(const BenchmarkRecord& record) {
  const auto error = record.counters.find("embedding_error");
  if (error == record.counters.end()) return "";
  return absl::StrFormat("embeddings up to %.3g%% off", 100 * error->second);
}

Table QualityTable(const QualityRecord& quality) {
  const auto percent = [](double share) {
    return absl::StrFormat("%.2f%%", 100 * share);
  };
  const auto decimals = [](int count, double value) {
    return absl::StrFormat("%.*f", count, value);
  };
  Table table = {{"Measure", "Subject", "fp32"}};
  table.rows = {
      {absl::StrCat("accuracy on ", quality.masks, " masks"),
       percent(quality.accuracy), percent(quality.fp32_accuracy)},
      {"perplexity", decimals(3, quality.perplexity),
       decimals(3, quality.fp32_perplexity)},
      {"embedding cosine", decimals(5, quality.embedding_cosine), "1"},
      {"rank correlation of a scan", decimals(5, quality.scan_correlation),
       "1"}};
  return table;
}

}  // namespace esmark::internal::report
