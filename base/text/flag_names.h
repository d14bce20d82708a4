#ifndef ESMARK_BASE_TEXT_FLAG_NAMES_H_
#define ESMARK_BASE_TEXT_FLAG_NAMES_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"

namespace esmark::internal {

// Returns `message` with each library option, such as
// EngineOptions::max_memory, replaced by its command-line flag, such as
// --max-memory.
inline std::string WithFlagNames(std::string_view message) {
  constexpr std::string_view kOption = "EngineOptions::";
  std::string text(message);
  for (size_t at = text.find(kOption); at != std::string::npos;
       at = text.find(kOption, at)) {
    text.replace(at, kOption.size(), "--");
    for (at += 2;
         at < text.size() && (absl::ascii_islower(text[at]) || text[at] == '_');
         ++at) {
      if (text[at] == '_') text[at] = '-';
    }
  }
  return text;
}

}  // namespace esmark::internal

#endif  // ESMARK_BASE_TEXT_FLAG_NAMES_H_
