// The goldens (expected outputs) of data/families: what transformers computes
// for every model class except ESM-2's. Most come with the small checkpoint
// that transformers wrote for them.

#ifndef ESMARK_CONFORMANCE_GOLDEN_FAMILY_GOLDEN_H_
#define ESMARK_CONFORMANCE_GOLDEN_FAMILY_GOLDEN_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/array.h"
#include "conformance/golden/golden.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal::conformance {

struct FamilyGolden {
  // Returns this model's limit for a name such as "logits/rms".
  double Limit(const Criteria& criteria, const std::string& limit) const {
    return BudgetOf(name, criteria.precision(), criteria.edition()).at(limit);
  }

  std::string name;
  std::string architecture;
  std::vector<TokenIds> ids;
  std::vector<TokenIds> decoder_ids;
  Arrays sketches;  // "logits" and "hidden".

  // The checkpoint, by file name. Empty for a pinned model.
  std::map<std::string, std::string_view> files;
};

// Returns all family goldens, keyed by a name such as "mbart" or "t5-small".
const std::map<std::string, FamilyGolden>& FamilyGoldens();

std::string FamilyGoldensDigest();

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_GOLDEN_FAMILY_GOLDEN_H_
