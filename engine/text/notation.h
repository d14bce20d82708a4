// Parses variant names, either in the short form "A24G:L30P" or in HGVS protein
// notation, as in "p.[Ala24Gly;Leu30del]". See https://hgvs-nomenclature.org.

#ifndef ESMARK_ENGINE_TEXT_NOTATION_H_
#define ESMARK_ENGINE_TEXT_NOTATION_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/text/variant.h"

namespace esmark::internal {

// A parsed variant name, not yet checked against a wild type. Positions are in
// the user's numbering.
struct NamedVariant {
  // An insertion, deletion or duplication. It replaces `count` residues,
  // starting at `number`, with `inserted`. If `count` is zero, it inserts
  // before `number`.
  struct Splice {
    int number = 0;
    int count = 0;
    TokenIds inserted;
    // If true, the residues are duplicated instead of replaced.
    bool duplicates = false;
  };

  // Every residue that the name mentions. If a residue is not substituted, its
  // `to` equals its `from`.
  std::vector<Mutation> mutations;
  std::vector<Splice> splices;
  // Why the model cannot score the variant, such as "a stop". Empty if it can.
  std::string_view unscorable_reason;
  bool has_hgvs_prefix = false;  // Whether the name has the prefix "p.".
};

// Parses a name with one-letter or three-letter codes, in any letter case.
// Returns InvalidArgument if it is malformed.
absl::StatusOr<NamedVariant> ParseVariantName(std::string_view text);

// Returns the variant of `wild_type` that `name` describes. `offset` is the
// number of the wild type's first residue. Returns InvalidArgument if the name
// does not match the wild type, or if `name.unscorable_reason` is set.
absl::StatusOr<Variant> VariantOfName(const NamedVariant& name,
                                      const TokenIds& wild_type, int offset);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_TEXT_NOTATION_H_
