#include "engine/text/protein.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/text/lookalikes.h"
#include "engine/text/three_letter_codes.h"

namespace esmark::internal {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";

constexpr std::array<int8_t, 256> kIdOfLetter = [] {
  std::array<int8_t, 256> table = {};
  for (size_t id = kFirstResidueId; id < kVocabulary.size(); ++id) {
    const char letter = kVocabulary[id].front();
    if (letter >= 'A' && letter <= 'Z')
      table[letter] = table[letter - 'A' + 'a'] = static_cast<int8_t>(id);
  }
  return table;
}();

constexpr size_t kCodeLetters = 3;
constexpr char kThreeLetterAdvice[] =
    "these are three-letter codes; write one letter for each residue";

constexpr char kPlaceholderComplaint[] = "it has words in place of a sequence";

// Bit masks of lower-case letters, in which the first letter is the lowest bit.
constexpr uint16_t kTwoCapitalizedCodes = 0b110'110;
constexpr uint16_t kAlternatingCase = 0xaaaa;

// Returns whether `text` is a list of three-letter codes, as in "ACE MET LYS"
// or "Met-Lys". Some unknown codes are allowed, since modified residues have
// codes of their own.
bool IsLineOfCodes(std::string_view text) {
  if (text.size() <= kCodeLetters || absl::ascii_isalpha(text[kCodeLetters]))
    return false;
  int64_t known = 0;
  int64_t unknown = 0;
  for (const std::string_view word :
       absl::StrSplit(text, absl::ByAnyChar(" \t\r\n-"), absl::SkipEmpty())) {
    if (word.size() != kCodeLetters) return false;
    ++(LetterOfCode(word) ? known : unknown);
  }
  return known >= 2 && known >= unknown;
}

bool ConsumeMask(std::string_view& text) {
  constexpr std::string_view kMask = kVocabulary[kMaskId];
  if (!absl::StartsWithIgnoreCase(text, kMask)) return false;
  text.remove_prefix(kMask.size());
  return true;
}

}  // namespace

std::optional<int32_t> IdOfLetter(char letter) {
  const int32_t id =
      static_cast<uint8_t>(kIdOfLetter[static_cast<uint8_t>(letter)]);
  return id == 0 ? std::nullopt : std::optional(id);
}

std::string LettersOf(const TokenIds& protein) {
  std::string letters;
  for (int token = 1; token <= ResidueCount(protein); ++token)
    letters += protein[token] == kMaskId ? "X" : kVocabulary[protein[token]];
  return letters;
}

absl::Status ProteinReader::Add(std::string_view text) {
  if (IsLineOfCodes(text))
    return absl::InvalidArgumentError(kThreeLetterAdvice);
  if (ids_.size() == 1 &&
      absl::EqualsIgnoreCase(absl::StripPrefix(text, "#"), "N/A"))
    return absl::InvalidArgumentError(kPlaceholderComplaint);
  while (!text.empty()) {
    const char next = text.front();
    // Several * may end a protein, but only one '.' may.
    const bool is_stop =
        (next == '*' && stop_ != '.') || (next == '.' && !stopped());
    if (const std::optional<int32_t> id = IdOfLetter(next); id && !stopped()) {
      AddLetter(next, *id);
      text.remove_prefix(1);
    } else if (absl::ascii_isspace(next)) {
      starts_with_word_ |= ids_.size() == 1 + kCodeLetters;
      text.remove_prefix(1);
    } else if (is_stop) {
      stop_ = next;
      text.remove_prefix(1);
    } else if (!stopped() && ConsumeMask(text)) {
      ids_.push_back(kMaskId);
    } else if (!absl::ConsumePrefix(&text, kNoBreakSpace)) {
      return Refuse(text);
    }
    if (is_too_long()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "it is longer than the limit of ", kMaxResidues, " residues"));
    }
  }
  starts_with_word_ |= ids_.size() == 1 + kCodeLetters;
  return absl::OkStatus();
}

void ProteinReader::AddLetter(char letter, int32_t id) {
  if (const size_t place = ids_.size() - 1;
      place < 16 && absl::ascii_islower(letter))
    lower_case_ |= 1U << place;
  ids_.push_back(id);
}

absl::Status ProteinReader::Refuse(std::string_view rest) const {
  const char next = rest.front();
  const size_t place = ids_.size();
  if (next == '>' && place == 1)
    return absl::InvalidArgumentError(
        "it begins with a FASTA header; give the residues alone");
  if (next == '>') {
    return absl::InvalidArgumentError(
        absl::StrFormat("the header \"%.60s\" lacks a line break before it, so "
                        "its record cannot be read either",
                        rest));
  }
  if (stop_ == '*') {
    return absl::InvalidArgumentError(absl::StrCat(
        "a stop, *, is inside the sequence, after residue ", place - 1));
  }
  if (stop_ == '.') {
    return absl::InvalidArgumentError(absl::StrCat(
        "a '.' follows residue ", place - 1,
        ". If it is a stop, as gffread writes them, end the sequence there; "
        "remove it only if it is an alignment gap"));
  }
  if (next == '-') {
    return absl::InvalidArgumentError(absl::StrFormat(
        "an alignment gap, '-', stands at residue %d; remove the gaps", place));
  }
  if (next == ':' || next == '/' || next == '|') {
    return absl::InvalidArgumentError(
        absl::StrFormat("'%c' after residue %d separates two chains, and the "
                        "model reads one at a "
                        "time; give each chain a record of its own",
                        next, place - 1));
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "unknown letter '%s' at residue %d%s",
      absl::CHexEscape(rest.substr(0, 1)), place,
      absl::ascii_toupper(next) == 'J' ? "; ESM has no J, so write L, I or X"
                                       : ""));
}

absl::StatusOr<TokenIds> ProteinReader::Finish() {
  ProteinReader read = std::exchange(*this, {});
  TokenIds& ids = read.ids_;
  if (ids.size() == 1)
    return absl::InvalidArgumentError("it is empty: there is no residue");
  ids.push_back(kEosId);
  if (IsPlaceholder(ids))
    return absl::InvalidArgumentError(kPlaceholderComplaint);
  if ((read.starts_with_word_ ||
       (read.lower_case_ & 0b111'111) == kTwoCapitalizedCodes) &&
      LeadingThreeLetterCodes(ids) >= 2)
    return absl::InvalidArgumentError(kThreeLetterAdvice);
  if (read.lower_case_ == kAlternatingCase) {
    return absl::InvalidArgumentError(
        "every second letter is in lower case, as SaProt writes structure "
        "states; remove those");
  }
  return std::move(ids);
}

absl::StatusOr<TokenIds> ReadProtein(std::string_view text) {
  ProteinReader reader;
  ABSL_RETURN_IF_ERROR(reader.Add(text));
  return reader.Finish();
}

bool LooksLikeDna(const TokenIds& protein) {
  int64_t bases = 0;
  int kinds = 0;
  for (const char base : std::string_view("ACGTUN")) {
    const int64_t count = std::ranges::count(protein, IdOfLetter(base));
    bases += count;
    kinds += count > 0 ? 1 : 0;
  }
  // Short peptides, and linkers such as GGGGT, use these letters too.
  const int residues = ResidueCount(protein);
  return residues >= 12 && kinds >= 3 && 20 * bases >= 19 * residues;
}

}  // namespace esmark::internal
