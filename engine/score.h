// The effect of variants, without training. Above zero, the model prefers the
// variant to the wild type.
//
//   ABSL_ASSIGN_OR_RETURN(std::vector<double> scores,
//                         Score(engine, "MKTAYIAKQR", {"K2R", "A4G:Y5F"}));

#ifndef ESMARK_ENGINE_SCORE_H_
#define ESMARK_ENGINE_SCORE_H_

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
    // The sum over a variant's sites of log p(mutant) - log p(wild type), with
    // that one site of the wild type masked.
    kMaskedMarginals,
    // The same without a mask, so that one pass serves all variants.
    kWildTypeMarginals,
    // The sum over a whole sequence of log p(residue), each masked in turn,
    // less that of the wild type. Only this can score another length.
    kPseudoLikelihood,
  };

  Method method = Method::kMaskedMarginals;
  int offset = 1;  // The number of the wild type's first residue.
  // If set, it is told after each batch how many passes are done. An error from
  // it ends the work.
  std::function<absl::Status(int64_t done, int64_t all)> progress;
};

// Each of `variants` is "A24G", "A24G:L30P", "WT", in HGVS notation, or a whole
// sequence. One that does not fit `wild_type` is InvalidArgument.
absl::StatusOr<std::vector<double>> Score(
    const Engine& engine, std::string_view wild_type,
    absl::Span<const std::string> variants, const ScoreOptions& options = {});

// The same for variants that VariantOf() made of `wild_type`.
absl::StatusOr<std::vector<double>> ScoreVariants(
    const Engine& engine, const TokenIds& wild_type,
    absl::Span<const Variant> variants, const ScoreOptions& options = {});

// InvalidArgument if `method` cannot score `variant`.
absl::Status CheckScorable(const Variant& variant, ScoreOptions::Method method);

}  // namespace esmark

#endif  // ESMARK_ENGINE_SCORE_H_
