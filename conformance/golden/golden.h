// The inputs and the truth of data/goldens, which are compiled in.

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

namespace esmark::conformance {

// Sequences that are judged together. They are the same for every model.
struct Probe {
  std::vector<std::string> texts;
  std::vector<TokenIds> sequences;
  TokenIds answers;  // The residues under the masks, in order.
};
const Probe& GetProbe(std::string_view name);

// Texts, and the ids that transformers gives them.
const Probe& GetTokenizerProbe(std::string_view name);

// What a model's outputs are held to at one precision.
class Criteria {
 public:
  // Goldens are matched by the weights' hash. A model without any gets the
  // budgets of the one nearest in size, and must bring its own truth.
  Criteria(const ModelRecord& model, Precision precision,
           int edition = kEdition);

  // The same truth, but errors are only measured: for `bench --open`.
  static Criteria Open(const ModelRecord& model);

  bool judges_accuracy() const { return judges_accuracy_; }
  // The budgets of logits are those of a language model.
  bool judges_logits() const { return judges_logits_; }
  Precision precision() const { return precision_; }
  int edition() const { return edition_; }
  int layers() const { return layers_; }

  // Sketches by "PROBE/OUTPUT", or null without goldens.
  const Arrays* truth() const { return truth_; }

  // For a name such as "hidden/rms".
  double Limit(const std::string& name) const { return limits_->at(name); }

  // The name of a layer's budget, such as "layer3".
  std::string LayerBudget(int layer) const;

  // The limit of the median token's error in a layer that is given exact input.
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

// A hash of all goldens and budgets.
std::string GoldensDigest();

}  // namespace esmark::conformance

#endif  // ESMARK_CONFORMANCE_GOLDEN_GOLDEN_H_
