// Variants of a protein, and the ways to write them.

#ifndef ESMARK_ENGINE_TEXT_VARIANT_H_
#define ESMARK_ENGINE_TEXT_VARIANT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/text/tokenizer.h"

namespace esmark {

// Such as A24G, in the user's numbering.
struct Mutation {
  auto operator<=>(const Mutation&) const = default;

  int number = 0;
  int32_t from = 0;  // Ids.
  int32_t to = 0;
};

// Reads "A24G", "A24G:L30P" or "WT", in any letter case.
absl::StatusOr<std::vector<Mutation>> ParseMutations(std::string_view text);

std::string ToString(const Mutation& mutation);

// How a protein differs from its wild type.
struct Variant {
  struct Substitution {
    auto operator<=>(const Substitution&) const = default;

    int token = 0;  // The first residue is token 1.
    int32_t id = 0;
  };

  // Returns the variant's whole sequence.
  TokenIds ApplyTo(const TokenIds& wild_type) const;

  auto operator<=>(const Variant&) const = default;

  std::vector<Substitution> substitutions;  // In order. Each is a change.
  TokenIds other_length;  // If the length differs, the whole sequence instead.
};

// `offset` is the number of the wild type's first residue. A mutation that does
// not fit is InvalidArgument.
absl::StatusOr<Variant> VariantOf(absl::Span<const Mutation> mutations,
                                  const TokenIds& wild_type, int offset);
Variant VariantOf(TokenIds sequence, const TokenIds& wild_type);

// Whether `protein` has lost over a tenth, and so deserves the warning below.
inline bool IsTruncation(const TokenIds& protein, const TokenIds& wild_type) {
  return 10 * (protein.size() - 2) < 9 * (wild_type.size() - 2);
}
inline constexpr std::string_view kTruncationWarning =
    "are much shorter than the wild type. Pseudo-likelihood is a sum over "
    "residues, so a truncation scores high however harmful it is";

// Returns each offset with which all of `mutations` fit.
std::vector<int> FittingOffsets(std::vector<Mutation> mutations,
                                const TokenIds& wild_type);

// Every residue to each of the other standard ones, in alphabetical order.
std::vector<Mutation> SingleSubstitutions(const TokenIds& wild_type,
                                          int offset);

}  // namespace esmark

#endif  // ESMARK_ENGINE_TEXT_VARIANT_H_
