// Computes how likely a model finds a whole protein, and how likely it finds
// each amino acid at each site.
//
// Example:
//
//   ABSL_ASSIGN_OR_RETURN(std::vector<double> values,
//                         LogLikelihoods(engine, {Tokenize("MKTAYIAKQR")}));
//
// Proteins are token ids that start with cls and end with eos, as Tokenize()
// returns them. By default each site is masked in turn, which costs one forward
// pass for each site. With ScoreOptions::Method::kWildTypeMarginals, one
// unmasked pass serves all of a protein's sites. ScoreOptions::offset is
// ignored.
//
// Errors: both functions return InvalidArgument unless the model has ESM's
// vocabulary and a language-model head. They also pass on the errors of
// Engine::Run() and of ScoreOptions::progress.
//
// Thread safety: several threads may call these functions on one Engine at
// once.

#ifndef ESMARK_ENGINE_LIKELIHOOD_H_
#define ESMARK_ENGINE_LIKELIHOOD_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "engine/engine.h"
#include "engine/score.h"

namespace esmark {

// Returns, for each protein, the sum over its residues of the natural logarithm
// of p(residue). With masking, that is the pseudo-log-likelihood. Returns
// InvalidArgument if a protein contains <mask>.
absl::StatusOr<std::vector<double>> LogLikelihoods(
    const Engine& engine, absl::Span<const TokenIds> proteins,
    const ScoreOptions& options = {});

// The predictions for one protein, with a row of `probabilities` for each of
// `positions`.
struct SiteProbabilities {
  std::vector<int> positions;  // The first residue is 1.
  Array probabilities;         // [sites, 20], in the order of kResidues.
};

// Returns, for each protein, the probabilities of the 20 standard amino acids
// at each of its <mask> tokens, or at every residue if it has no <mask>. The
// softmax is over the whole vocabulary, so a row sums to a little under 1.
absl::StatusOr<std::vector<SiteProbabilities>> PredictSites(
    const Engine& engine, absl::Span<const TokenIds> proteins,
    const ScoreOptions& options = {});

}  // namespace esmark

#endif  // ESMARK_ENGINE_LIKELIHOOD_H_
