// Makes arbitrary text fit to show in a terminal or a report.

#ifndef ESMARK_BASE_TEXT_PRINTABLE_H_
#define ESMARK_BASE_TEXT_PRINTABLE_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace esmark::internal {

// Returns `text` with control characters replaced by spaces, and invalid UTF-8
// by U+FFFD. A terminal could interpret such bytes as commands, and XML forbids
// them.
std::string Printable(std::string_view text);

// Returns `text` if it is at most `bytes` long. Otherwise returns the words
// that fit, followed by " ...". The first word is always kept whole.
std::string ShortenToWords(std::string_view text, size_t bytes);

}  // namespace esmark::internal

#endif  // ESMARK_BASE_TEXT_PRINTABLE_H_
