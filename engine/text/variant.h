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

// A substitution such as A24G, with its position in the user's numbering.
struct Mutation {
  auto operator<=>(const Mutation&) const = default;

  int number = 0;
  int32_t from = 0;  // `from` and `to` are token ids.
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

  // Sorted by position. Each one differs from the wild type's residue.
  std::vector<Substitution> substitutions;
  // If the variant's length differs from the wild type's, this is its whole
  // sequence and `substitutions` is empty.
  TokenIds other_length;
};

// Returns the variant of `wild_type` that has `mutations`. `offset` is the
// number of the wild type's first residue. Returns InvalidArgument if a
// mutation is outside the wild type or does not match its residue.
absl::StatusOr<Variant> VariantOf(absl::Span<const Mutation> mutations,
                                  const TokenIds& wild_type, int offset);
Variant VariantOf(TokenIds sequence, const TokenIds& wild_type);

// Returns whether `protein` is more than 10% shorter than the wild type, in
// which case callers give kTruncationWarning.
inline bool IsTruncation(const TokenIds& protein, const TokenIds& wild_type) {
  return 10 * (protein.size() - 2) < 9 * (wild_type.size() - 2);
}
inline constexpr std::string_view kTruncationWarning =
    "are much shorter than the wild type. Pseudo-likelihood is a sum over "
    "residues, so a truncation scores high however harmful it is";

// Returns every offset at which all of `mutations` match the wild type.
std::vector<int> FittingOffsets(std::vector<Mutation> mutations,
                                const TokenIds& wild_type);

// Returns every substitution of one residue by a different standard residue,
// sorted by position and then alphabetically.
std::vector<Mutation> SingleSubstitutions(const TokenIds& wild_type,
                                          int offset);

}  // namespace esmark

#endif  // ESMARK_ENGINE_TEXT_VARIANT_H_
