// The test inputs and goldens (expected outputs) of data/goldens, which are
// compiled in, and the criteria by which outputs are judged.

#ifndef ESMARK_CONFORMANCE_GOLDEN_GOLDEN_H_
#define ESMARK_CONFORMANCE_GOLDEN_GOLDEN_H_

#include <string>
#include <string_view>
#include <vector>

#include "base/array.h"
#include "conformance/golden/budgets.h"
#include "engine/kernels/precision.h"
#include "engine/text/tokenizer.h"
#include "result/result.h"

namespace esmark::internal::conformance {

// A named set of input sequences that are judged together. Probes are the same
// for every model.
struct Probe {
  std::vector<std::string> texts;
  std::vector<TokenIds> sequences;
  TokenIds answers;  // The residues under the masks, in order.
};
const Probe& GetProbe(std::string_view name);

// Returns a probe with texts and the ids that transformers gives them.
const Probe& GetTokenizerProbe(std::string_view name);

// The goldens and error budgets that a model's outputs are judged against at
// one precision.
class Criteria {
 public:
  // Finds the model's goldens by the hash of its weights. A model without
  // goldens gets the budgets of the model nearest in size, and the caller must
  // compute its expected outputs.
  Criteria(const ModelRecord& model, Precision precision,
           int edition = kEdition);

  // Returns the criteria for `bench --open`. They have the same goldens, but
  // errors are only measured and not judged.
  static Criteria Open(const ModelRecord& model);

  bool judges_accuracy() const { return judges_accuracy_; }
  // False for a classifier, since the budgets for logits apply only to language
  // models.
  bool judges_logits() const { return judges_logits_; }
  Precision precision() const { return precision_; }
  int edition() const { return edition_; }
  int layers() const { return layers_; }

  // Returns the golden sketches, keyed by "PROBE/OUTPUT", or null if the model
  // has no goldens.
  const Arrays* truth() const { return truth_; }

  // Returns the limit for a name such as "hidden/rms".
  double Limit(const std::string& name) const { return limits_->at(name); }

  // Returns the name of a layer's budget, such as "layer3".
  std::string LayerBudget(int layer) const;

  // Returns the limit on the median token's error in `layer` alone, excluding
  // the error in that layer's input.
  double LocalLimit(int layer) const;

 private:
  Precision precision_;
  bool judges_accuracy_ = true;
  bool judges_logits_;
  int edition_;
  int layers_;
  const Arrays* truth_ = nullptr;
  const Limits* limits_;
};

// Returns a hash of all goldens and budgets.
std::string GoldensDigest();

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_GOLDEN_GOLDEN_H_
