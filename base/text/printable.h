#ifndef ESMARK_BASE_TEXT_PRINTABLE_H_
#define ESMARK_BASE_TEXT_PRINTABLE_H_

#include <string>
#include <string_view>

namespace esmark {

// Replaces control characters and whatever is not UTF-8, which terminals would
// obey and XML forbids.
std::string Printable(std::string_view text);

}  // namespace esmark

#endif  // ESMARK_BASE_TEXT_PRINTABLE_H_
