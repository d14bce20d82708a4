// Almost any run of letters is a valid protein. These tell the ones that are
// likely to be something else.

#ifndef ESMARK_ENGINE_TEXT_LOOKALIKES_H_
#define ESMARK_ENGINE_TEXT_LOOKALIKES_H_

#include <optional>
#include <string_view>

#include "engine/text/tokenizer.h"

namespace esmark {

// Whether it spells what a database writes in place of a sequence, such as
// "Sequence unavailable".
bool IsPlaceholder(const TokenIds& protein);

// How many three-letter codes its letters begin with.
int LeadingThreeLetterCodes(const TokenIds& protein);

// If it may be no protein, returns the end of a warning that begins "It looks
// like".
std::optional<std::string_view> Lookalike(const TokenIds& protein);

}  // namespace esmark

#endif  // ESMARK_ENGINE_TEXT_LOOKALIKES_H_
