// Variants by name: as in "A24G:L30P", or in the protein notation of HGVS, as
// in "p.[Ala24Gly;Leu30del]". See https://hgvs-nomenclature.org.

#ifndef ESMARK_ENGINE_TEXT_NOTATION_H_
#define ESMARK_ENGINE_TEXT_NOTATION_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/text/variant.h"

namespace esmark {

// Places are in the user's numbering.
struct NamedVariant {
  // Replaces `count` residues from `number` on. Zero inserts before `number`.
  struct Splice {
    int number = 0;
    int count = 0;
    TokenIds inserted;
    bool duplicates = false;  // Then they are replaced by two copies instead.
  };

  // Every residue that the name mentions. One that stays has `to` == `from`.
  std::vector<Mutation> mutations;
  std::vector<Splice> splices;
  // If set, such as to "a stop", the model cannot score it.
  std::string_view obstacle;
  bool has_hgvs_prefix = false;  // "p."
};

// Takes one-letter and three-letter codes, in any letter case.
absl::StatusOr<NamedVariant> ParseVariantName(std::string_view text);

// `offset` is the number of the wild type's first residue. A variant that does
// not fit, or that has an obstacle, is InvalidArgument.
absl::StatusOr<Variant> VariantOfName(const NamedVariant& name,
                                      const TokenIds& wild_type, int offset);

}  // namespace esmark

#endif  // ESMARK_ENGINE_TEXT_NOTATION_H_
