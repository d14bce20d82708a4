// How plausible a model finds whole proteins, and each residue at each site.
//
//   ABSL_ASSIGN_OR_RETURN(std::vector<double> values,
//                         LogLikelihoods(engine, {Tokenize("MKTAYIAKQR")}));
//
// Proteins are ids, with cls and eos. Each site is masked in turn, unless the
// method in `options` is kWildTypeMarginals, which takes one pass for all.

#ifndef ESMARK_ENGINE_LIKELIHOOD_H_
#define ESMARK_ENGINE_LIKELIHOOD_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "engine/engine.h"
#include "engine/score.h"

namespace esmark {

// Returns the sum of the natural logarithm of p(residue) over each protein. One
// with a <mask> is InvalidArgument.
absl::StatusOr<std::vector<double>> LogLikelihoods(
    const Engine& engine, absl::Span<const TokenIds> proteins,
    const ScoreOptions& options = {});

struct SiteProbabilities {
  std::vector<int> positions;  // From 1.
  Array probabilities;         // [sites, 20], in the order of kResidues.
};

// A protein's sites are its masks, or if it has none, all its residues. The
// softmax is over all tokens, so a row sums to a little under 1.
absl::StatusOr<std::vector<SiteProbabilities>> PredictSites(
    const Engine& engine, absl::Span<const TokenIds> proteins,
    const ScoreOptions& options = {});

}  // namespace esmark

#endif  // ESMARK_ENGINE_LIKELIHOOD_H_
