#include "engine/text/tokenizer.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"

namespace esmark {
namespace {

// Marks a byte that is not a token by itself. No token id has this bit set.
constexpr int32_t kNotAToken = 64;

constexpr std::array<int32_t, 256> kIdOfByte = [] {
  std::array<int32_t, 256> table = {};
  table.fill(kNotAToken);
  for (int32_t id = 0; id < std::ssize(kVocabulary); ++id) {
    if (kVocabulary[id].size() == 1) table[kVocabulary[id][0]] = id;
  }
  return table;
}();

// The characters that Python's str.split() treats as white space and C's
// isspace() does not.
constexpr std::array<std::string_view, 23> kOtherBlanks = {
    "\x1c",   "\x1d",   "\x1e",   "\x1f",   "\u0085", "\u00a0",
    "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004",
    "\u2005", "\u2006", "\u2007", "\u2008", "\u2009", "\u200a",
    "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"};

int32_t IdOfByte(char byte) { return kIdOfByte[static_cast<uint8_t>(byte)]; }

// Removes a token from the front of `text` and returns it, or kNotAToken.
int32_t ConsumeToken(std::string_view& text) {
  if (const int32_t id = IdOfByte(text.front()); id != kNotAToken) {
    text.remove_prefix(1);
    return id;
  }
  for (int32_t id = 0; text.front() == '<' && id < std::ssize(kVocabulary);
       ++id) {
    if (absl::ConsumePrefix(&text, kVocabulary[id])) return id;
  }
  return kNotAToken;
}

bool ConsumeBlank(std::string_view& text) {
  if (absl::ascii_isspace(text.front())) {
    text.remove_prefix(1);
    return true;
  }
  return std::ranges::any_of(kOtherBlanks, [&](std::string_view blank) {
    return absl::ConsumePrefix(&text, blank);
  });
}

TokenIds TokenizeAnyText(std::string_view text) {
  TokenIds ids = {kClsId};
  bool in_unknown_piece = false;
  while (!text.empty()) {
    if (const int32_t id = ConsumeToken(text); id != kNotAToken) {
      ids.push_back(id);
      in_unknown_piece = false;
    } else if (ConsumeBlank(text)) {
      in_unknown_piece = false;
    } else {
      if (!std::exchange(in_unknown_piece, true)) ids.push_back(kUnknownId);
      text.remove_prefix(1);
    }
  }
  ids.push_back(kEosId);
  return ids;
}

}  // namespace

TokenIds Tokenize(std::string_view text) {
  // Nearly every text is plain residues, so try that first, without a branch.
  TokenIds ids(text.size() + 2, kClsId);
  int32_t seen = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < text.size(); ++i) {
    ids[i + 1] = IdOfByte(text[i]);
    seen |= ids[i + 1];
  }
  if ((seen & kNotAToken) != 0) return TokenizeAnyText(text);
  ids.back() = kEosId;
  return ids;
}

std::vector<TokenIds> TokenizeAll(absl::Span<const std::string> texts) {
  std::vector<TokenIds> sequences;
  sequences.reserve(texts.size());
  for (const std::string& text : texts) sequences.push_back(Tokenize(text));
  return sequences;
}

}  // namespace esmark
