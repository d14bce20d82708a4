#ifndef ESMARK_BASE_TEXT_PRINTABLE_H_
#define ESMARK_BASE_TEXT_PRINTABLE_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace esmark {

// Replaces control characters and whatever is not UTF-8, which terminals would
// obey and XML forbids.
std::string Printable(std::string_view text);

// Returns `text` if it has at most `bytes`, and otherwise the words that fit,
// followed by " ...". The first word is always kept whole.
std::string ShortenToWords(std::string_view text, size_t bytes);

}  // namespace esmark

#endif  // ESMARK_BASE_TEXT_PRINTABLE_H_
