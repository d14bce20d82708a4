// A subject's accuracy in the terms of those who use the model.

#ifndef ESMARK_RESULT_QUALITY_H_
#define ESMARK_RESULT_QUALITY_H_

#include <algorithm>
#include <string>

namespace esmark {

struct QualityRecord {
  // The least of: fp32's perplexity over the subject's, the cosine, the rank
  // correlation, and 1. Accuracy is left out, because chance alone moves it by
  // more than the 0.1% that is to be resolved.
  double ShareKept() const {
    return std::min({fp32_perplexity / perplexity, embedding_cosine,
                     scan_correlation, 1.0});
  }

  std::string model;
  std::string subject;
  int masks = 0;
  double accuracy = 0;  // The share of masked residues that it predicts.
  double fp32_accuracy = 0;
  double perplexity = 0;  // On those residues.
  double fp32_perplexity = 0;
  // With fp32's mean embedding, averaged over proteins.
  double embedding_cosine = 0;
  // Spearman's, of its mutational scan with fp32's.
  double scan_correlation = 0;
};

// How a classifier's or a regressor's predictions differ from those of fp32.
struct PredictionRecord {
  std::string model;
  std::string subject;
  int predictions = 0;  // One for each protein, or for each residue.
  int changed = 0;      // To other labels. A regressor has none.
  // Of a probability, or of a regressor's value.
  double largest_change = 0;
};

}  // namespace esmark

#endif  // ESMARK_RESULT_QUALITY_H_
