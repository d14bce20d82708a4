// Records of how a subject compares with fp32 on the metrics that users of the
// model care about, such as perplexity.

#ifndef ESMARK_RESULT_QUALITY_H_
#define ESMARK_RESULT_QUALITY_H_

#include <algorithm>
#include <string>

namespace esmark::internal {

struct QualityRecord {
  // Returns the fraction of fp32's quality that the subject retains. That is
  // the minimum of fp32's perplexity divided by the subject's, the embedding
  // cosine, the scan correlation, and 1. Accuracy is left out, because its
  // sampling noise exceeds the 0.1% that this figure must resolve.
  double ShareKept() const {
    return std::min({fp32_perplexity / perplexity, embedding_cosine,
                     scan_correlation, 1.0});
  }

  std::string model;
  std::string subject;
  int masks = 0;
  double accuracy = 0;  // The fraction of masked residues predicted correctly.
  double fp32_accuracy = 0;
  double perplexity = 0;  // On the masked residues.
  double fp32_perplexity = 0;
  // The cosine similarity between the subject's mean embedding and fp32's,
  // averaged over proteins.
  double embedding_cosine = 0;
  // The Spearman correlation between the subject's mutational scan and fp32's.
  double scan_correlation = 0;
};

// How a classifier's or a regressor's predictions differ from those of fp32.
struct PredictionRecord {
  std::string model;
  std::string subject;
  int predictions = 0;  // One for each protein, or for each residue.
  int changed = 0;  // How many labels differ from fp32's. Zero for a regressor.
  // The largest change in a probability, or in a regressor's value.
  double largest_change = 0;
};

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_QUALITY_H_
