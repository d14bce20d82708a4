// Scores the effect of a protein's variants zero-shot, that is, without
// training on measurements. A score above zero means that the model prefers the
// variant to the wild type.
//
// Example:
//
//   ABSL_ASSIGN_OR_RETURN(std::vector<double> scores,
//                         Score(engine, "MKTAYIAKQR", {"K2R", "A4G:Y5F"}));
//
// Errors: scoring returns InvalidArgument unless the model has ESM's vocabulary
// and a language-model head. It also passes on the errors of Engine::Run() and
// of ScoreOptions::progress. One invalid variant fails the whole call.
//
// Thread safety: several threads may call these functions on one Engine at
// once.

#ifndef ESMARK_ENGINE_SCORE_H_
#define ESMARK_ENGINE_SCORE_H_

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/engine.h"
#include "engine/text/variant.h"

namespace esmark {

struct ScoreOptions {
  enum class Method {
    // Sums log p(mutant) - log p(wild type) over a variant's mutated sites.
    // Each term comes from a forward pass over the wild type with only that
    // site masked.
    kMaskedMarginals,
    // Computes the same sum without masking, so that one forward pass serves
    // all variants.
    kWildTypeMarginals,
    // Sums log p(residue) over the whole variant, masking each residue in turn,
    // and subtracts the same sum for the wild type. Only this method can score
    // insertions and deletions.
    kPseudoLikelihood,
  };

  Method method = Method::kMaskedMarginals;
  int offset = 1;  // The number of the wild type's first residue.
  // If set, this is called on the caller's thread after each batch, with the
  // number of forward passes done and their total. If it returns an error,
  // scoring stops and returns that error.
  std::function<absl::Status(int64_t done, int64_t all)> progress;
};

// The names of the values of ScoreOptions::Method, in order.
inline constexpr std::array<std::string_view, 3> kMethodNames = {
    "masked-marginals", "wild-type-marginals", "pseudo-likelihood"};

// Returns the score of each of `variants`, in order. A variant is a
// substitution ("A24G"), several of them ("A24G:L30P"), "WT" for the wild type,
// a name in HGVS notation ("p.Ala24Gly"), or a whole sequence. `wild_type` is
// parsed as Embed() parses a protein.
//
// Returns InvalidArgument if `wild_type` or a variant cannot be parsed, if a
// variant does not match `wild_type`, or if CheckScorable() rejects it.
absl::StatusOr<std::vector<double>> Score(
    const Engine& engine, std::string_view wild_type,
    absl::Span<const std::string> variants, const ScoreOptions& options = {});

// Like Score(), but takes parsed input. `wild_type` includes cls and eos, and
// each of `variants` must have been made by VariantOf() from that wild type.
absl::StatusOr<std::vector<double>> ScoreVariants(
    const Engine& engine, const TokenIds& wild_type,
    absl::Span<const Variant> variants, const ScoreOptions& options = {});

// Returns InvalidArgument if `method` cannot score `variant`: only
// kPseudoLikelihood can score one whose length differs from the wild type's.
absl::Status CheckScorable(const Variant& variant, ScoreOptions::Method method);

}  // namespace esmark

#endif  // ESMARK_ENGINE_SCORE_H_
