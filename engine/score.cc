#include "engine/score.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "engine/marginals.h"
#include "engine/proteins/protein_model.h"
#include "engine/text/notation.h"
#include "engine/text/variant_table.h"

namespace esmark {
namespace {

using Method = ScoreOptions::Method;

// Returns the masked marginals, indexed by token position. Only the sites that
// `variants` mutate are filled in.
absl::StatusOr<std::vector<LogProbabilities>> MaskedMarginals(
    const Engine& engine, const TokenIds& wild_type,
    absl::Span<const Variant> variants, const ScoreOptions& options) {
  std::set<int> sites;
  for (const Variant& variant : variants) {
    for (const Variant::Substitution& change : variant.substitutions)
      sites.insert(change.token);
  }
  std::vector<LogProbabilities> marginals(wild_type.size());
  MaskedPasses passes(engine, options, std::ssize(sites));
  for (const int site : sites) {
    ABSL_RETURN_IF_ERROR(passes.Add(
        wild_type, site, [&marginals, site](const LogProbabilities& row) {
          marginals[site] = row;
        }));
  }
  ABSL_RETURN_IF_ERROR(passes.Flush());
  return marginals;
}

absl::StatusOr<std::vector<double>> PseudoLikelihoods(
    const Engine& engine, const TokenIds& wild_type,
    absl::Span<const Variant> variants, const ScoreOptions& options) {
  std::map<Variant, double> sums = {{Variant(), 0}};
  for (const Variant& variant : variants) sums[variant] = 0;
  int64_t all = 0;
  for (const auto& [variant, sum] : sums)
    all += internal::ResidueCount(
        variant.other_length.empty() ? wild_type : variant.other_length);
  MaskedPasses passes(engine, options, all);
  for (auto& [variant, sum] : sums) {
    const TokenIds protein = variant.ApplyTo(wild_type);
    for (int token = 1; token <= internal::ResidueCount(protein); ++token) {
      ABSL_RETURN_IF_ERROR(passes.Add(
          protein, token,
          [total = &sum, id = protein[token]](const LogProbabilities& row) {
            *total += row[id];
          }));
    }
  }
  ABSL_RETURN_IF_ERROR(passes.Flush());
  std::vector<double> scores;
  for (const Variant& variant : variants)
    scores.push_back(sums.at(variant) - sums.at(Variant()));
  return scores;
}

absl::StatusOr<Variant> ReadVariant(std::string_view text,
                                    const TokenIds& wild_type, int offset) {
  const absl::StatusOr<internal::NamedVariant> name =
      internal::ParseVariantName(text);
  if (name.ok()) return internal::VariantOfName(*name, wild_type, offset);
  if (std::ranges::any_of(text, absl::ascii_isdigit)) return name.status();
  if (internal::IsMissing(text))
    return absl::InvalidArgumentError("it is a missing value");
  ABSL_ASSIGN_OR_RETURN(TokenIds sequence, internal::ReadProtein(text));
  return VariantOf(std::move(sequence), wild_type);
}

}  // namespace

absl::StatusOr<std::vector<double>> Score(
    const Engine& engine, std::string_view wild_type,
    absl::Span<const std::string> variants, const ScoreOptions& options) {
  ABSL_ASSIGN_OR_RETURN(
      const TokenIds ids,
      internal::WithContext("the wild type", internal::ReadProtein(wild_type)));
  std::vector<Variant> parsed(variants.size());
  for (size_t i = 0; i < variants.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(
        parsed[i],
        internal::WithContext(absl::StrCat("variant ", i),
                              ReadVariant(variants[i], ids, options.offset)));
    ABSL_RETURN_IF_ERROR(internal::WithContext(
        absl::StrCat("variant ", i), CheckScorable(parsed[i], options.method)));
  }
  return ScoreVariants(engine, ids, parsed, options);
}

absl::StatusOr<std::vector<double>> ScoreVariants(
    const Engine& engine, const TokenIds& wild_type,
    absl::Span<const Variant> variants, const ScoreOptions& options) {
  ABSL_RETURN_IF_ERROR(internal::CheckPredictsResidues(engine.description()));
  for (const Variant& variant : variants) {
    ABSL_RETURN_IF_ERROR(CheckScorable(variant, options.method));
    for (const auto& [token, id] : variant.substitutions) {
      if (token < 1 || token > internal::ResidueCount(wild_type) || id < 0 ||
          id >= std::ssize(kVocabulary))
        return absl::InvalidArgumentError(
            "a variant was made from another wild type, or has no valid "
            "residue");
    }
  }
  if (options.method == Method::kPseudoLikelihood)
    return PseudoLikelihoods(engine, wild_type, variants, options);
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<LogProbabilities> marginals,
      options.method == Method::kMaskedMarginals
          ? MaskedMarginals(engine, wild_type, variants, options)
          : UnmaskedMarginals(engine, wild_type, options));
  std::vector<double> scores(variants.size());
  for (size_t i = 0; i < variants.size(); ++i) {
    for (const auto& [token, id] : variants[i].substitutions)
      scores[i] += marginals[token][id] - marginals[token][wild_type[token]];
  }
  return scores;
}

absl::Status CheckScorable(const Variant& variant, Method method) {
  if (variant.other_length.empty() || method == Method::kPseudoLikelihood)
    return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the variant is ", internal::ResidueCount(variant.other_length),
      " residues long, unlike the wild type; only the method "
      "pseudo-likelihood scores insertions and deletions"));
}

}  // namespace esmark
