// Almost any run of letters is a valid protein. These heuristics detect the
// ones that are probably something else.

#ifndef ESMARK_ENGINE_TEXT_LOOKALIKES_H_
#define ESMARK_ENGINE_TEXT_LOOKALIKES_H_

#include <optional>
#include <string_view>

#include "engine/text/tokenizer.h"

namespace esmark::internal {

// Returns whether `protein` spells a phrase that databases write in place of a
// sequence, such as "Sequence unavailable".
bool IsPlaceholder(const TokenIds& protein);

// Returns how many three-letter residue codes `protein` begins with.
int LeadingThreeLetterCodes(const TokenIds& protein);

// If `protein` looks like something else, such as DNA, returns text that
// completes a warning of the form "It looks like ...". Otherwise returns
// nullopt.
std::optional<std::string_view> Lookalike(const TokenIds& protein);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_TEXT_LOOKALIKES_H_
