#ifndef ESMARK_ENGINE_TEXT_THREE_LETTER_CODES_H_
#define ESMARK_ENGINE_TEXT_THREE_LETTER_CODES_H_

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "absl/strings/match.h"

namespace esmark::internal {

// Returns the one-letter code for a three-letter code in any letter case, such
// as 'M' for "Met". Returns nullopt for an unknown code.
inline std::optional<char> LetterOfCode(std::string_view code) {
  constexpr std::string_view kLetters = "ARNDCQEGHILKMFPSTWYVUOBZX";
  constexpr std::array<std::string_view, kLetters.size()> kCodes = {
      "Ala", "Arg", "Asn", "Asp", "Cys", "Gln", "Glu", "Gly", "His",
      "Ile", "Leu", "Lys", "Met", "Phe", "Pro", "Ser", "Thr", "Trp",
      "Tyr", "Val", "Sec", "Pyl", "Asx", "Glx", "Xaa"};
  for (size_t i = 0; i < kCodes.size(); ++i) {
    if (absl::EqualsIgnoreCase(code, kCodes[i])) return kLetters[i];
  }
  return std::nullopt;
}

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_TEXT_THREE_LETTER_CODES_H_
